// The live view's script.
import { guardButtons } from "./buttons.ts";
import { showHeader } from "./header.ts";
import { Input } from "./input/input.ts";
import { flatSurface } from "./input/surface.ts";
import { showFeed } from "./panels/feed.ts";
import { showFiles } from "./panels/files.ts";
import { showHosts } from "./panels/hosts.ts";
import { showRequest } from "./panels/request.ts";
import { showTiles } from "./panels/tiles.ts";
import { ViewSocket } from "./socket.ts";
import { showStage } from "./stage.ts";
import { followScreen } from "./updates.ts";
import { View } from "./view.ts";

const socket = new ViewSocket();
const view = new View(socket);
guardButtons();
followScreen(view);
showHeader(view);
showTiles(view);
showStage(view);
showRequest(view);
showHosts(view);
showFiles(view);
showFeed(view);
const input = new Input(view);
input.addSurface(flatSurface());
socket.connect();
