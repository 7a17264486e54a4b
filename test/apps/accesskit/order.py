"""A Slint form, whose tree comes from AccessKit. Save prints what it holds."""

from pathlib import Path

import slint

window = slint.load_file(str(Path(__file__).with_name("order.slint"))).Order()
window.save = lambda name, gift: print("saved", name, str(gift).lower(), flush=True)
window.run()
