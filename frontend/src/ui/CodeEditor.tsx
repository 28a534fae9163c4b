import "./CodeEditor.css";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";

const COLOURS = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "bold" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.propertyName, tags.link, tags.monospace], color: "var(--link)" },
  { tag: [tags.comment, tags.meta, tags.processingInstruction], color: "var(--muted)" },
]);
const LOOK = EditorView.theme({
  "&": { minWidth: "0", border: "1px solid var(--line)", borderRadius: "var(--small-radius)" },
  "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "-1px" },
  ".cm-scroller": { flex: "1", font: "13px / 20px var(--mono)" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { border: "0", background: "transparent", color: "var(--muted)" },
});
/** Handles typing over a selection, where the browser would write a style attribute that our policy forbids. */
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

interface Props {
  label: string;
  language: Extension;
  /** A hidden editor keeps its undo history. */
  isHidden?: boolean;
  value: string;
  onChange(value: string): void;
}

export function CodeEditor({ label, language, isHidden, value, onChange }: Props) {
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const latestOnChange = useRef(onChange);
  latestOnChange.current = onChange;
  useLayoutEffect(() => {
    // In a shadow root it adopts its styles, where in the page it would write ones that our policy forbids.
    const root = holder.current?.attachShadow({ mode: "open" });
    const extensions = [
      [lineNumbers(), history(), keymap.of([...defaultKeymap, ...historyKeymap]), EditorView.lineWrapping, LOOK],
      [language, syntaxHighlighting(COLOURS), TYPING_OVER],
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && latestOnChange.current(state.doc.toString()),
      ),
    ];
    view.current = new EditorView({ doc: value, extensions, parent: root, root });
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    const shown = view.current?.state.doc;
    if (shown && shown.toString() !== value)
      view.current?.dispatch({ changes: { from: 0, to: shown.length, insert: value } });
  }, [value]);
  return <div ref={holder} class="code-editor" hidden={isHidden} />;
}
