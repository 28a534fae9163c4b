/** Draws our two controls in the harness's composer: the preset picker, and the dialog for the workspace's scope. */
import type { ChoosePreset, SessionChoice } from "../../src/wire/schema";
import type { ComposerSession, HarnessPage } from "./adapter";
import type { Frame } from "./frame";
import type { Translate } from "./strings";

/** The picker's item with this id chooses no preset, which leaves the session to its workspace's scope. */
const NO_PRESET = "";

async function callDaemon(route: string, request?: RequestInit) {
  const response = await fetch(new URL(`loadout/api/agent-plugins/${route}`, document.baseURI), request);
  if (!response.ok) throw new Error(`dsh-loadout answered ${response.status}`);
  return response.json();
}

const fetchChoice = (session: string, workspace: string): Promise<SessionChoice> =>
  callDaemon(`sessions/choice?${new URLSearchParams({ session, workspace })}`);

const saveChoice = (body: ChoosePreset): Promise<unknown> =>
  callDaemon("sessions/choose", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });

export function composerControls(page: HarnessPage, Frame: Frame, t: Translate) {
  const { React } = page;
  const element = React.createElement;
  const widgets = page.widgets();

  return function Controls({ session, workspace, isBlank }: ComposerSession) {
    const [open, setOpen] = React.useState<"picker" | "dialog">();
    const [choice, setChoice] = React.useState<SessionChoice>();
    const [hasFailed, setFailed] = React.useState(false);
    const [saves, setSaves] = React.useState(0);
    const close = () => setOpen(undefined);

    React.useEffect(() => {
      let isCurrent = true;
      const refresh = () =>
        fetchChoice(session, workspace).then(
          (value) => isCurrent && setChoice(value),
          () => isCurrent && setChoice(undefined),
        );
      void refresh();
      // A preset may have been made in another tab.
      addEventListener("focus", refresh);
      return () => {
        isCurrent = false;
        removeEventListener("focus", refresh);
      };
    }, [session, workspace, open, saves]);

    async function choose(id: string): Promise<void> {
      close();
      setFailed(
        await saveChoice({ session, preset: id || null }).then(
          () => false,
          () => true,
        ),
      );
      setSaves((count) => count + 1);
    }

    const button = (label: string, title: string, opens: typeof open) =>
      widgets.button({ label, title, onClick: () => setOpen(open === opens ? undefined : opens) });
    const { preset, presets = [], problem } = choice ?? {};
    const deleted = preset && !presets.some(({ id }) => id === preset.id) ? [preset] : [];
    const choices = [{ id: NO_PRESET, name: t("scope") }, ...presets, ...deleted];
    const name = hasFailed ? `⚠ ${t("notSaved")}` : (preset?.name ?? t("scope"));
    const warning =
      problem &&
      !preset &&
      element("span", { role: "alert", title: `${problem.location}: ${problem.message}` }, `⚠ ${t("broken")}`);
    return element(
      React.Fragment,
      null,
      warning,
      (choices.length > 1 || hasFailed) &&
        widgets.menu({
          isOpen: open === "picker",
          anchor: button(`${name} ▾`, `${t("preset")}: ${name}`, "picker"),
          items: choices.map(({ id, name }) => ({ id, label: name })),
          selectedId: preset?.id ?? NO_PRESET,
          onSelect: choose,
          onClose: close,
        }),
      isBlank && button(t("open"), t("capabilities"), "dialog"),
      widgets.dialog(
        { isOpen: open === "dialog", onClose: close, title: t("capabilities"), closeLabel: t("close") },
        element(
          "div",
          { style: { height: "60vh" } },
          element(Frame, { close, query: { place: "composer", workspace, session } }),
        ),
      ),
    );
  };
}
