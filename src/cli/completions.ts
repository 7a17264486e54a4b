import type { ArgDef } from "citty";
import { Failure, quote } from "../base/errors.ts";
import { type Catalog, type Command, defineCommand, SETTING_FLAGS } from "./command.ts";
import { summaryOf } from "./help.ts";

type Commands = [name: string, command: Command][];

const choicesOf = ({ valueHint = "" }: ArgDef) => (valueHint.includes("|") ? valueHint.split("|") : []);

/** A command's flags, each with the values that it takes where those are few. */
const flagsOf = (args: Command["args"]) =>
  Object.entries(args)
    .filter(([, { type }]) => type !== "positional")
    .flatMap(([flag, arg]) => [
      { flag, choices: choicesOf(arg), takesValue: arg.type !== "boolean" },
      ...("negativeDescription" in arg ? [{ flag: `no-${flag}`, choices: [], takesValue: false }] : []),
    ]);

function firstChoices({ args, positionals = [] }: Command): string[] {
  const first = args[positionals[0] ?? ""] ?? Object.values(args).find(({ type }) => type === "positional");
  return first ? choicesOf(first) : [];
}

function bash(commands: Commands): string {
  const words = (args: Command["args"]) =>
    flagsOf(args)
      .map(({ flag }) => `--${flag}`)
      .join(" ");
  const values = (name: string, args: Command["args"]) =>
    flagsOf(args).flatMap(({ flag, choices }) =>
      choices.length ? [`    ${name}:--${flag}) words="${choices.join(" ")}" ;;`] : [],
    );
  return `_glovebox() {
  local word=\${COMP_WORDS[COMP_CWORD]} words= flags=
  case \${COMP_WORDS[1]} in
${commands.map(([name, { args }]) => `    ${name}) flags="${words(args)}" ;;`).join("\n")}
  esac
  case \${COMP_WORDS[1]}:\${COMP_WORDS[COMP_CWORD - 1]} in
${commands.flatMap(([name, { args }]) => values(name, args)).join("\n")}
${values("*", SETTING_FLAGS).join("\n")}
${commands.flatMap(([name, command]) => (firstChoices(command).length ? [`    ${name}:${name}) words="${firstChoices(command).join(" ")}" ;;`] : [])).join("\n")}
  esac
  if [[ $word == -* ]]; then words="$flags --help ${words(SETTING_FLAGS)}"
  elif [[ $COMP_CWORD == 1 ]]; then words="${commands.map(([name]) => name).join(" ")}"
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _glovebox glovebox`;
}

function fish(commands: Commands): string {
  const literal = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const flags = (when: string, args: Command["args"]) =>
    flagsOf(args).map(({ flag, choices, takesValue }) => {
      const value = choices.length ? ` -x -a ${literal(choices.join(" "))}` : takesValue ? " -r" : "";
      return `complete -c glovebox ${when}-l ${flag}${value}`;
    });
  const lines = commands.flatMap(([name, command]) => {
    const when = `-n '__fish_seen_subcommand_from ${name}' `;
    const choices = firstChoices(command);
    return [
      `complete -c glovebox -f -n __fish_use_subcommand -a ${name} -d ${literal(summaryOf(command))}`,
      ...(choices.length ? [`complete -c glovebox -f ${when}-a ${literal(choices.join(" "))}`] : []),
      ...flags(when, command.args),
    ];
  });
  return [...lines, ...flags("", SETTING_FLAGS)].join("\n");
}

const zsh = (commands: Commands) =>
  `(( $+functions[compdef] )) || { autoload -U compinit && compinit; }\nautoload -U bashcompinit && bashcompinit\n${bash(commands)}`;

export const completions = (catalog: () => Promise<Catalog>) =>
  defineCommand({
    description: "Print the completion script for a shell",
    args: { shell: { type: "positional", valueHint: "bash|zsh|fish", description: "bash, zsh or fish" } },
    async run({ shell }) {
      const write = new Map(Object.entries({ bash, zsh, fish })).get(String(shell));
      if (!write) throw new Failure("usage", `there are no completions for ${quote(shell)}`, "Use bash, zsh or fish.");
      const { own, tools } = await catalog();
      console.log(write(Object.entries({ ...own, ...tools })));
    },
  });
