/** Shows one of our own sentences, with what stands between backticks set as code. */
export function Sentence({ text, class: className }: { text: string; class?: string }) {
  return (
    <p class={className}>{text.split("`").map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}</p>
  );
}
