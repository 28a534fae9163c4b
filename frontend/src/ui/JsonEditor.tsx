import { t } from "../i18n";
import { lazily } from "./lazily";

interface Props {
  value: string;
  onChange(value: string): void;
}

/** Edits a server's whole document. Most edits never leave the form, so its script comes only when it is shown. */
export const JsonEditor = lazily<Props>(async () => {
  const [{ CodeEditor }, { jsonLanguage }] = await Promise.all([
    import("./CodeEditor"),
    import("@codemirror/lang-json"),
  ]);
  return (props) => <CodeEditor label={t().servers.declaration} language={jsonLanguage} {...props} />;
});
