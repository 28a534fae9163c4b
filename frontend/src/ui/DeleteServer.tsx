import { t } from "../i18n";
import { change } from "../live/changes";
import { closeDialog } from "../live/route";
import { Confirm } from "./Confirm";
import { useLeftovers } from "./useLeftovers";

interface Props {
  kind: "mcp" | "lsp";
  id: string;
  name: string;
  onClose(): void;
}

/** Asks before it deletes a server, and offers to remove the secrets and sign-ins that only it uses. */
export function DeleteServer({ kind, id, name, onClose }: Props) {
  const words = t().servers;
  const leftovers = useLeftovers("server", id);
  async function remove(): Promise<boolean> {
    const isRemoved = (await change(`${kind}-servers/remove`, { id })) && (await leftovers.forget());
    if (isRemoved) closeDialog();
    return isRemoved;
  }
  return (
    <Confirm title={words.deleteTitle(name)} verb={t().delete} onConfirm={remove} onClose={onClose}>
      {kind === "mcp" && <p>{words.deleteNote}</p>}
      {leftovers.offer}
    </Confirm>
  );
}
