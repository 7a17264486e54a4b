await Bun.build({
  entrypoints: ["src/main.ts"],
  format: "esm",
  bytecode: true,
  minify: true,
  splitting: true,
  compile: { outfile: "dist/glovebox", autoloadDotenv: false, autoloadBunfig: false },
});
