/** Our two controls in the harness's composer: the picker of presets, and the dialog for the workspace's scope. */
import type { ChoosePreset, SessionChoice } from "../../src/wire/schema";
import type { Frame } from "./frame";
import type { ComposerProps, Primitives, React } from "./harness";

const SCOPE = "";
const DIALOG_CLASS = "dsh-loadout-dialog";
const DIALOG_STYLE = `.${DIALOG_CLASS} { width: min(640px, 92vw) !important; max-width: none !important }`;

async function ask(route: string, body?: ChoosePreset): Promise<unknown> {
  const request = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(new URL(`loadout/api/agent-plugins/${route}`, document.baseURI), request);
  if (!response.ok) throw new Error(`dsh-loadout answered ${response.status}`);
  return response.json();
}

export function composerControls(React: React, ui: Primitives, Page: Frame, t: (key: string) => string) {
  const element = React.createElement;

  return function Controls({ sessionId: session, useSession, useSessions }: ComposerProps) {
    const isBlank = useSession((state) => state.blank);
    const workspace = useSessions((state) => state.byId[session]?.cwd) ?? "";
    const [open, setOpen] = React.useState<"picker" | "dialog">();
    const [choice, setChoice] = React.useState<SessionChoice>();
    const [hasFailed, setFailed] = React.useState(false);
    const [saves, setSaves] = React.useState(0);
    const close = () => setOpen(undefined);

    React.useEffect(() => {
      let isWanted = true;
      const read = () =>
        ask(`sessions/choice?${new URLSearchParams({ session, workspace })}`).then(
          (value) => isWanted && setChoice(value as SessionChoice),
          () => isWanted && setChoice(undefined),
        );
      void read();
      // A preset may have been made in another tab.
      addEventListener("focus", read);
      return () => {
        isWanted = false;
        removeEventListener("focus", read);
      };
    }, [session, workspace, open, saves]);

    async function choose(id: string): Promise<void> {
      close();
      setFailed(
        await ask("sessions/choose", { session, preset: id || null }).then(
          () => false,
          () => true,
        ),
      );
      setSaves((count) => count + 1);
    }

    const button = (label: string, title: string, opens: typeof open) =>
      element(
        ui.Button,
        {
          size: "sm",
          variant: "ghost",
          title,
          "aria-label": title,
          onClick: () => setOpen(open === opens ? undefined : opens),
        },
        label,
      );
    const { preset, presets = [], problem } = choice ?? {};
    const gone = preset && !presets.some(({ id }) => id === preset.id) ? [preset] : [];
    const items = [{ id: SCOPE, name: t("scope") }, ...presets, ...gone].map(({ id, name }) => ({ id, label: name }));
    const name = hasFailed ? `⚠ ${t("notSaved")}` : (preset?.name ?? t("scope"));
    const mark =
      problem &&
      !preset &&
      element("span", { role: "alert", title: `${problem.location}: ${problem.message}` }, `⚠ ${t("broken")}`);
    return element(
      React.Fragment,
      null,
      mark,
      (items.length > 1 || hasFailed) &&
        element(ui.Menu, {
          open: open === "picker",
          anchor: button(`${name} ▾`, `${t("preset")}: ${name}`, "picker"),
          items,
          selectedId: preset?.id ?? SCOPE,
          onSelect: choose,
          onClose: close,
          portal: true,
        }),
      isBlank && button(t("open"), t("capabilities"), "dialog"),
      element(
        ui.Modal,
        {
          open: open === "dialog",
          onClose: close,
          title: t("capabilities"),
          closeLabel: t("close"),
          className: DIALOG_CLASS,
        },
        element("style", null, DIALOG_STYLE),
        element(
          "div",
          { style: { height: "60vh" } },
          element(Page, { close, query: { place: "composer", workspace, session } }),
        ),
      ),
    );
  };
}
