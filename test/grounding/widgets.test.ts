// Fields whose value is not simply what was typed. test/trials/widgets.trial.ts has the real libraries.
import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { named, useBrowser } from "./setup.ts";

const context = useBrowser();
const { ok, fails, show, parse, site } = context;
const read = async (js) => (await ok("browser", { action: "eval", js: `[${js}]` })).result[0];
const fill = (label, value, more) => ok("fill", { label, value, ...more });
const fields = async () => (await parse({ source: "a11y" })).filter(({ type }) => /^(input|select)$/.test(type));

test("options with one text are a tie, and each can be named", async () => {
  await show(`<select id=town aria-label=Town><option>none<optgroup label=North><option value=n>Newport</optgroup>
    <optgroup label=South><option value=s>Newport<option value=a>Ely<option value=b>Ely<option>Order 125<option>Old Sarum</select>`);
  expect((await fails("fill", { label: "Town", value: "Newport" })).candidates).toEqual([
    { text: "Newport", group: "North", value: "North > Newport" },
    { text: "Newport", group: "South", value: "South > Newport" },
  ]);
  expect((await fails("fill", { label: "Town", value: "Ely" })).candidates[1].value).toBe("Ely #2");
  for (const value of ["Order 12", "Old"])
    expect((await fails("fill", { label: "Town", value })).code).toBe("not-found");
  expect(await read("town.value")).toBe("none");
  for (const [value, held] of Object.entries({ "North > Newport": "n", "South > Newport": "s", "Ely #2": "b" })) {
    const { verified, match } = await fill("Town", value);
    expect([verified, match, await read("town.value")]).toEqual([true, undefined, held]);
  }
  expect(await fill("Town", "Sarum")).toMatchObject({ verified: true, value: "Old Sarum", match: "partial" });
});

test("a multiple select takes a list, and a long one is set with one change", async () => {
  const options = Array.from({ length: 4000 }, (_, at) => `<option>Part ${at}`).join("");
  await show(`<select id=days aria-label=Days multiple><option selected>Mon<option>Tue<option>Wed</select>
    <select aria-label=Part onchange="report('part', this.value)" onkeydown="report('key')">${options}</select>`);
  const days = () => read("[...days.selectedOptions].map((day) => day.text).join()");
  expect(named(await parse(), "Days").states).toContain("multiple");
  expect(await fill("Days", ["Wed", "Tue"])).toMatchObject({ verified: true, value: "Tue, Wed" });
  expect((await fails("fill", { label: "Days", value: '["Mon","Sun"]' })).code).toBe("not-found");
  expect(await days()).toBe("Tue,Wed");
  expect((await fill("Days", "[]")).verified).toBe(true);
  expect(await days()).toBe("");
  expect((await fails("fill", { label: "Part", value: '["Part 1","Part 2"]' })).error).toContain("takes one option");
  expect((await fill("Part", "Part 3990")).verified).toBe(true);
  expect(await site.take("part")).toBe("Part 3990");
  expect([site.all("part"), site.all("key")]).toEqual([[], []]);
});

const combobox = (
  id,
  onBlur,
) => `<p><input id=${id} aria-label=${id} role=combobox aria-controls=${id}List value=Paris></p>
  <div id=${id}List role=listbox hidden></div><script>{
  const [input, list] = [${id}, ${id}List];
  const open = (shown) => { list.hidden = !shown; input.ariaExpanded = shown };
  input.dataset.chosen = "Paris";
  input.oninput = () => {
    list.innerHTML = ["Paris", "Rome", "New York"].filter((city) => city.includes(input.value)).map((city) => "<p role=option>" + city).join("");
    open(true);
  };
  list.onmousedown = (event) => event.preventDefault();
  list.onclick = (event) => { input.value = input.dataset.chosen = event.target.textContent; open(false) };
  input.onblur = () => { open(false); ${onBlur} };
}</script>`;

test("an option is chosen and not just typed, and a field that only suggests keeps its text", async () => {
  await show(combobox("City", "input.value = input.dataset.chosen") + combobox("Free", ""));
  expect(await fill("City", "Rome")).toMatchObject({ verified: true, value: "Rome" });
  expect((await fails("fill", { label: "City", value: "Oslo" })).code).toBe("not-found");
  expect(await read("City.dataset.chosen")).toBe("Rome");
  expect(await fill("City", "York")).toMatchObject({ verified: true, value: "New York", match: "partial" });
  const free = await fill("Free", "York");
  expect(free).toMatchObject({ verified: true, value: "York" });
  expect(free.warnings.join()).toContain("none has been chosen");
  expect(await read("[City.dataset.chosen, Free.value, FreeList.hidden]")).toEqual(["New York", "York", false]);
});

test("a value that is formatted or spread over boxes is verified, and one that is changed is not", async () => {
  const box = `<input maxlength=1 size=1 oninput="this.nextElementSibling?.focus()"`;
  await show(`<form onsubmit="event.preventDefault(); report('sent', [...this.elements].map((one) => one.value).join('|'))">
    <input aria-label=Card oninput="this.value = this.value.replace(/\\D/g, '').slice(0, 8).replace(/(\\d{4})(?=\\d)/g, '$1 ')">
    <p>${box} aria-label=Code>${`${box}>`.repeat(3)}</p><button>Pay</button></form>`);
  for (const value of ["123456789", "12.50", "-5"]) expect((await fill("Card", value)).verified).toBe(false);
  expect(await fill("Card", "41112222")).toMatchObject({ verified: true, value: "4111 2222" });
  expect(await fill("Code", "9876", { submit: true })).toMatchObject({
    verified: true,
    value: "9876",
    submitted: true,
  });
  expect(await site.take("sent")).toBe("4111 2222|9|8|7|6|");
  await ok("browser", { action: "reload" });
  expect(await fill("Code", "98765")).toMatchObject({ verified: false, value: "9876" });
});

test("commit leaves the field, and reads it back after that", async () => {
  await show(`<form onsubmit="event.preventDefault(); report('sent')"><input aria-label=Name onblur="report('name', this.value)"></form>
    <input aria-label=Count onchange="setTimeout(() => this.value = Math.min(this.value, 10), 20)">`);
  expect((await fill("Name", "Ana", { commit: true })).verified).toBe(true);
  expect(await site.take("name")).toBe("Ana");
  expect(await fill("Count", "99", { commit: true })).toMatchObject({ verified: false, value: "10" });
  expect((await fill("Name", "Bo", { commit: true, submit: true })).submitted).toBe(true);
  await site.take("sent");
});

test("a widget in the place of a hidden select is listed once, and chooses for it", async () => {
  await show(`<label for=fruit>Fruit</label><select id=fruit style="position:absolute;width:1px;height:1px;border:0;padding:0;opacity:0">
    <option>Apple<option>Pear<option>Plum</select>
    <span id=face role=combobox tabindex=0 style="padding:0 60px" onclick="list.hidden = false">Apple</span>
    <ul id=list role=listbox hidden onclick="face.textContent = event.target.textContent; this.hidden = true; if (face.textContent != 'Plum') fruit.value = face.textContent"
      ><li role=option>Apple</li><li role=option>Pear</li><li role=option>Plum</li></ul>`);
  const listed = await fields();
  expect(listed).toMatchObject([
    { type: "select", label: "Fruit", value: "Apple", options: ["Apple", "Pear", "Plum"] },
  ]);
  expect(listed[0].box[2]).toBeGreaterThan(120);
  expect((await fill("Fruit", "Pear")).verified).toBe(true);
  expect(await read("fruit.value")).toBe("Pear");
  expect(await fill("Fruit", "Plum")).toMatchObject({ verified: false, value: "Pear" });
});

test("a slider that is drawn over a hidden input ends with a real key", async () => {
  await show(`<div style="width:300px;height:20px;background:#ccc"><div style="position:relative;width:20px;height:20px;background:#000">
    <div style="position:absolute;width:1px;height:1px;overflow:hidden"><input type=range aria-label=Level max=900 value=10 onkeyup="report('level', this.value)"></div></div></div>`);
  expect(await fill("Level", "777")).toMatchObject({ verified: true, value: "777" });
  expect(await site.take("level")).toBe("777");
});

/** It takes keys in a hidden text area, closes each brace that is typed, and draws two lines. */
const codeEditor = (onCopy) => `<label for=source>Code</label><textarea id=source hidden></textarea>
  <div style="position:relative;width:400px;height:80px;border:1px solid" onmousedown="event.preventDefault(); keys.focus()">
  <div style="position:absolute;width:3px;height:0;overflow:hidden"><textarea id=keys></textarea></div><pre id=view>old</pre></div><script>
  const hold = (text) => { window.held = text; view.textContent = text.split("\\n").slice(0, 2).join("\\n"); keys.value = "" };
  keys.oninput = () => hold(keys.value.replaceAll("{", "{}"));
  keys.onpaste = (event) => { event.preventDefault(); hold(event.clipboardData.getData("text/plain")) };
  keys.oncopy = (event) => { ${onCopy} };</script>`;
const CODE = "if (a) {\n\tb();\n\n    c();\n}\n";

test("a code editor gets the exact text, and is verified only where it gives all of it", async () => {
  await ok("clipboard", { action: "set", text: "mine" });
  await show(codeEditor(`event.preventDefault(); event.clipboardData.setData("text/plain", held)`));
  expect(await fields()).toMatchObject([{ label: "Code" }]);
  expect(await fill("Code", CODE)).toMatchObject({ verified: true, value: CODE });
  expect((await fill("Code", CODE, { submit: true })).submitted).toBe(false);
  expect(await read("held")).toBe(CODE);
  await show(codeEditor(""));
  expect((await fill("Code", CODE)).verified).toBe(null);
  expect(await read("held")).toBe(CODE);
  expect((await ok("clipboard", { action: "get" })).text).toBe("mine");
});

test("a rich editor is read by its paragraphs, and a lost blank line is not verified", async () => {
  await show(`<div contenteditable aria-label=Body><p>a</p><p><br></p><p>b<br>c</p></div>
    <div contenteditable aria-label=Tight oninput="for (const line of [...this.children]) line.textContent || line.remove()"><p>x</p></div>`);
  expect(named(await parse(), "Body").value).toBe("a\n\nb\nc");
  const value = "one\n\n  two";
  expect(await fill("Body", value)).toMatchObject({ verified: true, value });
  // Firefox breaks lines with <br>, and this page removes all of those.
  const left = context.isFirefox ? "one  two" : "one\n  two";
  expect(await fill("Tight", value)).toMatchObject({ verified: false, value: left });
});

test("several files are attached or dropped, and no file is lost unsaid", async () => {
  for (const name of ["a.txt", "b.txt"]) writeFileSync(join(context.launched.files_dir, name), `in ${name}`);
  const zone = `<div id=zone style="height:80px" ondragover="event.preventDefault()" ondrop="event.preventDefault();
    Promise.all([...event.dataTransfer.files].map((file) => file.text())).then((texts) => report('drop', texts))">Drop here</div>`;
  site.routes["/zone"] = zone.replace("id=zone", "id=inner");
  await show(`<input type=file id=many multiple><input type=file id=one hidden><button id=pick onclick="one.click()">Pick</button>
    ${zone}<iframe src="${site.otherOrigin}/zone"></iframe>`);
  const both = ["a.txt", "b.txt"];
  expect((await ok("upload_file", { filepath: both })).replaced).toBeUndefined();
  expect(await read("[...many.files].map((file) => file.name)")).toEqual(both);
  expect((await ok("upload_file", { filepath: "b.txt" })).replaced).toEqual(both);
  for (const selector of ["#one", "#pick"])
    expect((await fails("upload_file", { filepath: both, selector })).error).toContain("takes one file");
  expect((await fails("upload_file", { filepath: "[]" })).code).toBe("usage");
  expect(await read("one.files.length")).toBe(0);
  await ok("upload_file", { filepath: "a.txt", selector: "#pick" });
  expect((await ok("upload_file", { filepath: "b.txt", selector: "#pick" })).replaced).toEqual(["a.txt"]);
  for (const selector of ["#zone", "#inner"]) {
    expect((await ok("upload_file", { filepath: JSON.stringify(both), selector })).detail).toStartWith("dropped");
    expect(await site.take("drop")).toEqual(["in a.txt", "in b.txt"]);
  }
});

test("a list's search is waited for as long as its server takes, and a part is not taken meanwhile", async () => {
  site.routes["/towns"] = () => Bun.sleep(2600).then(() => Response.json(["New York", "York"]));
  await show(`<span id=face role=combobox aria-label=Town aria-controls=list onclick="drop.hidden = false; query.focus()">None</span>
    <div id=drop hidden><input id=query oninput="clearTimeout(this.timer); this.timer = setTimeout(search, 100)">
    <div id=list onclick="face.textContent = event.target.textContent; drop.hidden = true"><p role=option>New York</div></div><script>
    const search = async () => list.innerHTML = (await (await fetch("/towns")).json()).map((town) => "<p role=option>" + town).join("")</script>`);
  const { verified, value, match } = await fill("Town", "York");
  expect([verified, value, match]).toEqual([true, "York", undefined]);
});

test("choices that are marked up as options are held, and groups are known by their headings", async () => {
  await show(`<div role=combobox aria-label=Basket style="position:relative;height:40px;border:1px solid" onclick="list.hidden = event.target != this">
    <span id=chips role=listbox></span><div id=list role=listbox hidden style="position:absolute;top:40px" onclick="add(event.target.textContent)">
    <div role=option>Pear</div><div role=option>Plum</div></div></div>
    <p style="margin-top:80px"><span id=face role=combobox aria-label=Fruit aria-controls=figs onclick="figs.hidden = false">None</span></p>
    <div id=figs role=listbox hidden onclick="face.textContent = 'Fig'; this.hidden = true; report('fig', event.target.id)">
    <div role=group><b>North</b><div role=option id=n>Fig</div></div><div><b>East</b><div role=option id=e>Fig</div></div>
    <div role=group>South</div><div role=treeitem id=s>Fig</div></div><script>
    const add = (text) => chips.innerHTML += "<span role=option aria-selected=true>" + text + "<button onclick='this.parentNode.remove()'>Drop</button></span>";
    add("Apple")</script>`);
  expect((await fill("Basket", ["Pear", "Plum"])).verified).toBe(true);
  expect(await read("chips.textContent")).toBe("PearDropPlumDrop");
  for (const [value, id] of Object.entries({ "North > Fig": "n", "East > Fig": "e", "South > Fig": "s" })) {
    expect((await fill("Fruit", value)).verified).toBe(true);
    expect(await site.take("fig")).toBe(id);
  }
});

test("a mixed checkbox is set either way, also where that takes two clicks", async () => {
  const cycle = "this.ariaChecked = { false: 'mixed', mixed: 'true', true: 'false' }[this.ariaChecked]";
  await show(`<input type=checkbox id=off aria-label=Off><input type=checkbox id=on aria-label=On checked>
    <p id=all role=checkbox aria-checked=mixed onclick="${cycle}">All</p><script>off.indeterminate = on.indeterminate = true</script>`);
  for (const [label, value] of [
    ["Off", "false"],
    ["On", "true"],
    ["All", "false"],
    ["All", "true"],
  ])
    expect(await fill(label, value)).toMatchObject({ verified: true, value });
  expect(await read("[off.checked, off.indeterminate, on.checked, on.indeterminate, all.ariaChecked]")).toEqual([
    false,
    false,
    true,
    false,
    "true",
  ]);
});

test("a page has taken in a text before it gets the Return that ends it", async () => {
  // Like React, it works in short tasks, which a browser runs only after the input that is waiting.
  await show(`<input aria-label=Amount oninput="take(this.value, 5)" onkeydown="if (event.key == 'Enter') report('amount', state)"><script>
    let state = "";
    const take = (text, steps) => scheduler.postTask(() => {
      for (const end = Date.now() + 4; Date.now() < end; );
      if (steps) take(text, steps - 1); else state = text;
    });</script>`);
  await fill("Amount", "12", { submit: true });
  expect(await site.take("amount")).toBe("12");
  await ok("type_text", { text: "34\n56\n" });
  expect([await site.take("amount"), await site.take("amount")]).toEqual(["1234", "123456"]);
});

test("a refusal lists the options that a search has taken away", async () => {
  await show(`<input aria-label=City role=combobox aria-controls=list onclick="draw('')" oninput="draw(value)" onblur="value = ''"><div id=list></div>
    <script>const draw = (text) => list.innerHTML = ["Paris", "Rome"].filter((city) => city.includes(text)).map((city) => "<p role=option>" + city).join("")</script>`);
  expect((await fails("fill", { label: "City", value: "Oslo" })).options).toEqual(["Paris", "Rome"]);
});

test("a field is waited for while the page fetches the code that draws it", async () => {
  const code = `document.body.innerHTML = "<input aria-label=City>"`;
  site.routes["/part.js"] = () =>
    Bun.sleep(3600).then(() => new Response(code, { headers: { "content-type": "text/javascript" } }));
  await show(`<button onclick="import('/part.js')">Edit</button>`);
  await ok("click_element", { text: "Edit" });
  expect((await fill("City", "Rome")).verified).toBe(true);
});

test("an observation waits for what fetched code draws a moment later", async () => {
  const code = `setTimeout(() => document.body.innerHTML = "<input aria-label=Amount>", 300)`;
  site.routes["/editor.js"] = () => new Response(code, { headers: { "content-type": "text/javascript" } });
  await show(`<p onclick="import('/editor.js')">Edit</p>`);
  expect((await ok("click_element", { text: "Edit", observe: "diff" })).diff.join()).toContain("input Amount");
});

test("a text is not found in the picture of a page that is being left", async () => {
  const { promise: answered, resolve } = Promise.withResolvers();
  site.routes["/held"] = () => answered;
  await show(`<h1>Saved before</h1><a href="/held">Save again</a>`);
  await ok("click_element", { text: "Save again" });
  const waited = await ok("wait_for_text", { text: "Saved before", timeout_ms: 0 });
  resolve(new Response("Refused"));
  expect(waited).toMatchObject({ found: false, unknown: true });
});

test("an option is waited for while its page loads", async () => {
  site.routes["/options.js"] = () => Bun.sleep(1000).then(() => new Response(`town.add(new Option("Bled"))`));
  site.routes["/form"] =
    `<select id=town aria-label=Town><option>None</select><script async src="/options.js"></script>`;
  await show(`<a href="/form">Next</a>`);
  await ok("click_element", { text: "Next" });
  expect(await fill("Town", "Bled")).toMatchObject({ verified: true, value: "Bled" });
});

test("a list that draws only the options in view, and keeps its roles in a hidden copy, is scrolled through", async () => {
  await show(`<div style="border: 1px solid"><span id=shown></span>
    <input role=combobox aria-label=Town aria-controls=copy readonly autocomplete=new-password style="all: unset" onclick="popup.hidden = false; draw()"></div>
    <div id=popup hidden><div role=listbox id=copy style="height: 0; overflow: hidden"><div role=option>v0</div></div>
    <div id=pane style="height: 200px; overflow: auto" onscroll="draw()"><div id=rows style="height: 800px; box-sizing: border-box"></div></div></div>
    <script>function draw() {
      const first = Math.floor(pane.scrollTop / 20);
      rows.style.paddingTop = first * 20 + "px";
      rows.innerHTML = Array.from({ length: 10 }, (_, at) => \`<div style="height: 20px; cursor: pointer">Town \${first + at}</div>\`).join("");
    }
    rows.onclick = ({ target }) => ([shown.textContent, popup.hidden] = [target.textContent, true]);</script>`);
  expect(await fill("Town", "Town 33")).toMatchObject({ verified: true, value: "Town 33" });
  expect(await read("shown.textContent")).toBe("Town 33");
});

test("a button's list that writes its choices as one text keeps, adds and drops them", async () => {
  await show(`<span id=title>Days</span><button id=days aria-labelledby=title aria-haspopup=listbox onclick="list.hidden = false; ariaExpanded = true">Mon, Tue</button>
    <div role=listbox id=list aria-multiselectable=true hidden><div role=option>Mon</div><div role=option>Tue</div><div role=option>Wed</div></div>
    <script>const held = new Set(["Mon", "Tue"]);
    list.onclick = ({ target: { textContent } }) => (held.delete(textContent) || held.add(textContent), (days.textContent = [...held].join(", ")));
    onkeydown = () => ([list.hidden, days.ariaExpanded] = [true, false]);</script>`);
  expect((await fill("Days", '["Tue","Wed"]')).verified).toBe(true);
  expect(await read("[...held]")).toEqual(["Tue", "Wed"]);
});

test("an editor in a frame or a tab's panel is named by what it stands for, and a spin button keeps to its limits", async () => {
  await show(`<label for=area>Body</label><textarea id=area hidden></textarea><div><iframe srcdoc="<body contenteditable>old"></iframe></div>
    <div role=tabpanel aria-label=notes.txt><b>Saved</b><div class=cm-content contenteditable=true>a</div></div>
    <input role=spinbutton aria-label=Count aria-valuemax=10>`);
  expect((await fill("Body", "new")).verified).toBe(true);
  expect(await read("frames[0].document.body.innerText")).toBe("new");
  expect((await fields()).map(({ label }) => label)).toContain("notes.txt editor");
  expect((await fill("Count", "50")).verified).toBe(false);
});

test("a drop-down never takes the option of another one that opens meanwhile", async () => {
  await show(`<input role=combobox aria-label=Fruit aria-controls=fruits aria-expanded=false>
    <ul id=fruits role=listbox hidden><li role=option onclick="report('wrong')">Plum</ul>
    <div role=combobox tabindex=0 aria-label=Basket aria-controls=baskets aria-expanded=false
      style="width: 200px; height: 30px; position: absolute; left: 500px; top: 9px" onclick="fruits.hidden = false"></div>
    <ul id=baskets role=listbox hidden></ul>`);
  await fails("fill", { label: "Basket", value: "Plum" });
  expect(site.all("wrong")).toEqual([]);
});
