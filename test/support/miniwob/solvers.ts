// Each solver has the tools, the first element list and the task's sentence. It has no DOM access and no coordinates.
import { APPS } from "./apps.ts";
import { CLICKING } from "./clicking.ts";
import { FORMS } from "./forms.ts";
import { READING } from "./reading.ts";
import { WIDGETS } from "./widgets.ts";

export const SOLVERS = { ...CLICKING, ...FORMS, ...READING, ...WIDGETS, ...APPS };
