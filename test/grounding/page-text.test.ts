import { expect, test } from "bun:test";
import { labels, useBrowser } from "./setup.ts";

const { ok, show, parse } = useBrowser();
const text = async () => (await ok("browser", { action: "text" })).text;

const NESTED = `<p>Outside</p><div id=deep></div><div id=slotted><b>Light</b></div><script>
  let host = deep;
  for (let n = 0; n < 60; n++) host = host.attachShadow({ mode: "closed" }).appendChild(document.createElement("div"));
  host.innerHTML = "<button>Deep button</button>";
  slotted.attachShadow({ mode: "closed" }).innerHTML = "<div><slot></slot></div><div>Beside the slot</div>"</script>`;
const SHOWN = ["Outside", "Deep button", "Light", "Beside the slot"];

test("closed shadow roots are read at any depth, by a first parse and by a first text", async () => {
  await show(NESTED);
  expect(labels(await parse())).toEqual(SHOWN);
  await show(NESTED);
  expect((await text()).split(/\n+/)).toEqual(SHOWN);
  await show(NESTED);
  expect((await ok("click_element", { text: "Deep button" })).label).toBe("Deep button");
});

test("a closed shadow root that is attached after a parse is in the next", async () => {
  await show(`<x-late style="display:block;min-height:9px"></x-late>`);
  expect(await parse()).toEqual([]);
  const js = `document.querySelector("x-late").attachShadow({ mode: "closed" }).innerHTML = "<button>Late</button>"`;
  await ok("browser", { action: "eval", js });
  expect(labels(await parse())).toEqual(["Late"]);
});

test("a page's text keeps its indentation, lines and cells", async () => {
  await show(`<h1 style="text-transform:uppercase">Code</h1><pre>if a:\n    b()</pre>
    <div style="white-space:pre"><div>def f():</div><div><br></div><div>  <b>return</b> 1</div></div>
    <textarea>x\n  y</textarea><table><tr><td>A<td><td>C<tr><td>1 <td> 2<td>3</table><p>One   <i>two</i><br>three`);
  expect(await text()).toBe("CODE\nif a:\n    b()\ndef f():\n\n  return 1\nx\n  y\nA\t\tC\n1\t2\t3\n\nOne two\nthree");
});

test("a page's text leaves out what is hidden, by whatever means", async () => {
  const ways = [
    "visibility:hidden",
    "content-visibility:hidden",
    "transform:scale(0)",
    "height:0;overflow:hidden",
    "position:absolute;opacity:0",
    "position:absolute;left:-9999px",
    "display:none",
  ];
  const tabs = ways.map(
    (style) => `<div style="${style}">Hidden<textarea>Hidden</textarea><iframe srcdoc=Hidden></iframe></div>`,
  );
  await show(`${tabs.join("")}<details><summary>Shut</summary>Hidden</details><select><option>Hidden<option selected>Chosen</select><div style="-webkit-text-security:disc">hunter2</div>
    <div style="margin-top:3000px;content-visibility:auto">Far below</div><iframe srcdoc=Framed></iframe>`);
  expect(await text()).toBe("Shut\nChosen\nFar below\n\nFramed");
});
