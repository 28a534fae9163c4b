import "./View.css";
import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function View({ title, actions, children }: Props) {
  return (
    <main class="view">
      <div class="row">
        <h1 class="grows clipped">{title}</h1>
        {actions}
      </div>
      {children}
    </main>
  );
}
