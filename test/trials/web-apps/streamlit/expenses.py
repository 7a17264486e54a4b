"""An expense form. Each run of the script writes what it was given to state.json, and Send to sent.json."""

import json
from pathlib import Path

import streamlit as st

st.title("Expense report")
left, right = st.columns(2)
state = {
    "city": left.selectbox("City", ["Paris", "Rome", "Rome Fiumicino", "Ljubljana"]),
    "traveller": right.text_input("Traveller"),
    "nights": left.slider("Nights", 0, 14, 1),
    "approved": right.checkbox("Approved by a manager"),
    "receipts": {
        file.name: file.getvalue().decode() for file in st.file_uploader("Receipts", accept_multiple_files=True)
    },
    "costs": st.data_editor([{"Item": "Hotel", "Amount": 240}, {"Item": "Taxi", "Amount": 35}]),
}
st.write(f"Total: {sum(cost['Amount'] or 0 for cost in state['costs'])} EUR, with {len(state['receipts'])} receipts")
if state["approved"]:
    st.caption(f"Approved for {state['nights']} nights")
if st.button("Send report"):
    Path("sent.json").write_text(json.dumps(state))
    st.success("The report was sent")
state["comment"] = st.text_input("Comment")
Path("state.json").write_text(json.dumps(state))
if state["comment"]:
    st.caption("The comment was noted")
