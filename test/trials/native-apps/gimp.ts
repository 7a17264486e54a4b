import { join } from "node:path";
import sharp from "sharp";
import { eventually } from "../../support/glovebox.ts";
import { click, fill, launch, see, step } from "../jobs/steps.ts";

export const packages = ["gimp", "libatk-adaptor", "libgail-common"];

export const seed = ({ folder }) =>
  sharp({ create: { width: 400, height: 300, channels: 3, background: "white" } }).toFile(join(folder, "photo.png"));

/** An arch over the middle of the canvas, where GIMP shows the picture. A curve has no label. */
const ARCH = { path: "630,510 660,450 712,425 764,450 794,510" };

export const steps = ({ folder }) => [
  launch(`gimp --no-splash --no-fonts ${folder}/photo.png`),
  // The status bar has the file's name while it is still being opened.
  see("(imported)"),
  click("Select > All"),
  click("Select > Shrink"),
  fill("Shrink selection by", "50"),
  click("OK"),
  click("Image > Crop to Selection"),
  click("Paintbrush Tool"),
  step("drag", ARCH),
  click("File > Export As"),
  see("Export Image"),
  fill("Name", `${folder}/arch.png`),
  click("Export"),
  see("Export Image as PNG"),
  fill("Compression level", "3"),
  click("Export"),
  see("exported"),
];

/** The size, and whether the paint in the middle lies above that at both sides. */
export async function witness({ folder }) {
  const path = join(folder, "arch.png");
  await eventually(() => Bun.file(path).size > 0, "the picture is exported");
  const { data, info } = await sharp(path).greyscale().removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const { width, height } = info;
  const paintAt = (x) => Array.from({ length: height }, (_, y) => data[y * width + x]).findIndex((shade) => shade < 99);
  const [left, middle, right] = [70, 150, 230].map(paintAt);
  return { width, height, arch: middle >= 0 && Math.min(left, right) > middle + 20 };
}

export const expected = { width: 300, height: 200, arch: true };
