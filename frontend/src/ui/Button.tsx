import "./Button.css";
import type { ComponentProps } from "preact";

type Look = "plain" | "primary" | "danger" | "quiet";

export function Button({ look = "plain", ...rest }: ComponentProps<"button"> & { look?: Look }) {
  return <button type="button" class="button" data-look={look} {...rest} />;
}
