// The live view's script.
import { notify } from "./dom.ts";
import { showFeed } from "./feed.ts";
import { showHeader } from "./header.ts";
import { showHosts } from "./hosts.ts";
import { Input } from "./input/input.ts";
import { flatSurface } from "./input/surface.ts";
import { ViewSocket } from "./socket.ts";
import { showStage } from "./stage.ts";
import { showTiles } from "./tiles.ts";
import { followScreens } from "./updates.ts";
import { View } from "./view.ts";

const socket = new ViewSocket();
const view = new View(socket);
socket.on("failure", ({ error }) => notify(error.replace(/^./, (first) => first.toUpperCase())));
followScreens(view);
showHeader(view);
showTiles(view);
showStage(view);
showHosts(view);
showFeed(view);
const input = new Input(view);
input.addSurface(flatSurface());
socket.connect();
