/** Offers what the browser half needs of the harness's page. Lint lets no other file import the harness's types. */
import type { FunctionComponent, ReactElement, ReactNode } from "react";
import type { ComposerProps, Context, DockProps, ModuleLoader, Primitives, React, Require } from "./harness";

const ID = "dsh-loadout";
const LAST = 90;
const DIALOG_CLASS = "dsh-loadout-dialog";
const DIALOG_STYLE = `.${DIALOG_CLASS} { width: min(640px, 92vw) !important; max-width: none !important }`;

/** Describes the session that a composer belongs to. A blank session has had no message yet. */
export interface ComposerSession {
  session: string;
  workspace: string;
  isBlank: boolean;
}

/** Describes the session whose composer is below. `addToDraft` puts a text there, after whatever has been typed. */
export interface DockSession {
  session: string;
  addToDraft(text: string): void;
}

/** Draws controls in the harness's style. */
export interface Widgets {
  button(options: { label: string; title: string; onClick(): void }): ReactElement;
  menu(options: {
    isOpen: boolean;
    anchor: ReactElement;
    items: { id: string; label: string }[];
    selectedId: string;
    onSelect(id: string): unknown;
    onClose(): void;
  }): ReactElement;
  dialog(
    options: { isOpen: boolean; title: string; closeLabel: string; onClose(): void },
    body: ReactNode,
  ): ReactElement;
}

export interface HarnessPage {
  /** Our components must use the page's copy of React. */
  React: React;
  widgets(): Widgets;
  /** Registers our strings by language, and returns a function that looks one up in the current language. */
  addStrings<Key extends string>(strings: Record<string, Record<Key, string>>): (key: Key) => string;
  appearance(): { scheme: "light" | "dark"; language: string };
  /** Calls `listener` once the page's CSS variables reflect a new theme or language. Returns a way to stop. */
  onAppearanceChange(listener: () => void): () => void;
  addSettingsSection(label: () => string, Section: FunctionComponent<{ close?: () => void }>): void;
  /** Adds a full-page panel, and its button in the sidebar. */
  addPanel(label: () => string, Icon: FunctionComponent<{ size?: number }>, Panel: FunctionComponent): void;
  addComposerControls(Controls: FunctionComponent<ComposerSession>): void;
  /** Adds a block between the conversation and its composer, as wide as the composer. */
  addAboveComposer(Block: FunctionComponent<DockSession>): void;
}

/** Has the page call `mount` when it is ready. A throw is only logged, since it would otherwise blank the page. */
export function registerPlugin(mount: (page: HarnessPage) => void): void {
  (window as unknown as { __ModuleLoader__: ModuleLoader }).__ModuleLoader__.load({
    id: ID,
    factory: (require) => ({
      inject: ["slots", "theme", "locale"],
      apply(ctx: Context) {
        try {
          mount(pageOf(require, ctx));
        } catch (error) {
          console.error("dsh-loadout could not add its page", error);
        }
      },
    }),
  });
}

function pageOf(require: Require, ctx: Context): HarnessPage {
  const React = require("react");
  const fillSlot: Context["slots"]["register"] = (entry, component) =>
    ctx.slots.inject(entry.name, () => ctx.slots.register(entry, component));
  return {
    React,
    widgets: () => widgetsOf(React, require("@deepseek-ai/dsh-client-ui-primitives")),
    addStrings(strings) {
      ctx.effect(() => ctx.locale.register(ID, strings));
      return ctx.locale.bind(ID);
    },
    appearance: () => ({ scheme: ctx.theme.getTheme().active.colorScheme, language: ctx.locale.getLocale().active }),
    onAppearanceChange(listener) {
      // The harness changes its variables in a listener too, which may run after ours.
      const callSoon = () => void setTimeout(listener);
      const subscriptions = [ctx.on("theme/change", callSoon), ctx.on("locale/change", callSoon)];
      return () => {
        for (const dispose of subscriptions) dispose();
      };
    },
    addSettingsSection(label, Section) {
      fillSlot({ name: "settings.section", id: ID, order: LAST, label }, Section);
    },
    addPanel(label, Icon, Panel) {
      fillSlot({ name: "main", key: ID }, Panel);
      fillSlot({ name: "sidebar.panellist", id: ID, order: LAST, label }, Icon);
    },
    addComposerControls(Controls) {
      function ControlsForSession({ sessionId: session, useSession, useSessions }: ComposerProps) {
        const isBlank = useSession((state) => state.blank);
        const workspace = useSessions((state) => state.byId[session]?.cwd) ?? "";
        return React.createElement(Controls, { session, workspace, isBlank });
      }
      fillSlot({ name: "conversation.input.right", id: ID, order: 0, locale: ID }, ControlsForSession);
    },
    addAboveComposer(Block) {
      function BlockForSession({ sessionId: session, useInput, inputActions }: DockProps) {
        const draft = useInput((state) => state.draft);
        const addToDraft = (text: string) => inputActions.setDraft(draft.trim() ? `${draft}\n${text}` : text);
        return React.createElement(Block, { key: session, session, addToDraft });
      }
      // The harness's own entries are attached to the composer's top edge, so ours goes above them.
      fillSlot({ name: "conversation.input.dock", id: ID, order: -1, locale: ID }, BlockForSession);
    },
  };
}

function widgetsOf({ createElement: element }: React, { Button, Menu, Modal }: Primitives): Widgets {
  return {
    button: ({ label, title, onClick }) =>
      element(Button, { size: "sm", variant: "ghost", title, "aria-label": title, onClick }, label),
    menu: ({ isOpen, ...options }) => element(Menu, { ...options, open: isOpen, portal: true }),
    dialog: ({ isOpen, ...options }, body) =>
      element(Modal, { ...options, open: isOpen, className: DIALOG_CLASS }, element("style", null, DIALOG_STYLE), body),
  };
}
