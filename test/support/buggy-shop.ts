// A small shop with six planted bugs, for the tests and the benchmark of the debugging tools.

const PRODUCTS = ["Kettle", "Teapot", "Mug", "Tray", "Strainer", "Caddy", "Whisk", "Timer"];
export const SLOW_MS = 1200;

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tea shop</title>
<link rel="stylesheet" href="/shop.css">
<header><h1>Tea shop</h1><nav><a href="/">Home</a> <a href="/?sale">Sale</a> <a href="/?help">Help</a></nav></header>
<main>
  <p class="promo">Free delivery on orders over 40 euros</p>
  <ul>${PRODUCTS.map((name, at) => `<li><img src="/${name}.svg" alt=""> ${name}, ${8 + at * 3} euros</li>`).join("")}</ul>
  <p><label>Email <input id="email" value="ana@example.com"></label></p>
  <p><span>Coupon</span> <input id="coupon"></p>
  <p><button id="add">Add to cart</button> <button id="order">Place order</button> <button id="rates">Show rates</button></p>
  <p id="stock">Checking the stock</p>
</main>
<script src="/shop.js"></script>
</html>`;

const STYLE = `body { font: 16px sans-serif; margin: 16px } a, button { display: inline-block; padding: 6px }
ul { display: flex; flex-wrap: wrap; gap: 12px; padding: 0; list-style: none } img { width: 24px; height: 24px }
.promo { width: 480px; background: #fd6 }`;

const script = (otherOrigin) => `const cart = {};
function addToCart(product) {
  cart.items.push(product);
}
document.querySelector("#add").onclick = () => addToCart("Kettle");
document.querySelector("#order").onclick = () =>
  fetch("/api/orders", {
    method: "POST",
    headers: { "content-type": "application/json", authorization: "Bearer shop-token-1" },
    body: JSON.stringify({ mail: document.querySelector("#email").value }),
  }).then((response) => response.json());
document.querySelector("#rates").onclick = () => fetch("${otherOrigin}/api/rates").catch(() => {});
fetch("/api/user").then((response) => response.json());
fetch("/api/stock").then((response) => response.text()).then((text) => (document.querySelector("#stock").textContent = text));
`;

/**
 * The bugs: "Add to cart" throws, "Place order" gets a 422, "Show rates" fails CORS, the promotion overflows at 375 px,
 * /api/stock is slow, and the coupon's field has no label.
 */
export function serveBuggyShop() {
  const typed = (body, type, headers = {}) => new Response(body, { headers: { "content-type": type, ...headers } });
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    routes: {
      "/": () => typed(PAGE, "text/html", { "set-cookie": "sid=shop-session-1; HttpOnly" }),
      "/shop.css": () => typed(STYLE, "text/css"),
      "/shop.js": () => typed(script(`http://localhost:${server.port}`), "text/javascript"),
      "/api/user": () => Response.json({ name: "Ana" }),
      "/api/stock": () => Bun.sleep(SLOW_MS).then(() => new Response("All in stock")),
      "/api/orders": () => Response.json({ error: "email is required" }, { status: 422 }),
      "/api/rates": () => Response.json({ usd: 1.1 }),
      "/*": () =>
        typed('<svg xmlns="http://www.w3.org/2000/svg"><circle cx="12" cy="12" r="10"/></svg>', "image/svg+xml"),
    },
  });
  return { origin: `http://127.0.0.1:${server.port}`, close: () => server.stop(true) };
}
