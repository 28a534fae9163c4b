/** Declares the parts of the harness's page that the adapter uses. */
import type * as ReactModule from "react";

export type React = typeof ReactModule;

export type Primitives = Record<"Button" | "Menu" | "Modal", ReactModule.FunctionComponent<Record<string, unknown>>>;

export interface ComposerProps {
  sessionId: string;
  useSession<Value>(select: (state: { blank: boolean }) => Value): Value;
  useSessions<Value>(select: (state: { byId: Record<string, { cwd?: string }> }) => Value): Value;
}

export interface DockProps {
  sessionId: string;
  useInput<Value>(select: (state: { draft: string }) => Value): Value;
  inputActions: { setDraft(text: string): void };
}

export interface Require {
  (name: "react"): React;
  (name: "@deepseek-ai/dsh-client-ui-primitives"): Primitives;
}

interface SlotEntry {
  name: string;
  id?: string;
  key?: string;
  order?: number;
  locale?: string;
  label?: () => string;
}

export interface Context {
  slots: {
    inject(slot: string, register: () => unknown): void;
    register<Props>(entry: SlotEntry, component: ReactModule.FunctionComponent<Props>): unknown;
  };
  theme: { getTheme(): { active: { colorScheme: "light" | "dark" } } };
  locale: {
    getLocale(): { active: string };
    register(namespace: string, strings: Record<string, Record<string, string>>): unknown;
    bind(namespace: string): (key: string) => string;
  };
  on(event: "theme/change" | "locale/change", listener: () => void): () => void;
  effect(start: () => unknown): void;
}

export interface ModuleLoader {
  load(module: { id: string; factory(require: Require): unknown }): void;
}
