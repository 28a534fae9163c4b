import "./Prose.css";
import { useTranslated } from "../live/translation";

/** Shows a third party's description, translated if the user wants that. */
export function Prose({ text }: { text: string }) {
  const passages = useTranslated(text);
  return passages.length === 1
    ? passages[0]
    : passages.map((passage, at) => (
        <span key={at} class="passage">
          {passage}
        </span>
      ));
}
