import { Code } from "@connectrpc/connect";
import { ApprovalState, type Approval } from "../api";
import type { Cadre } from "../cadre";
import { hasCode } from "../daemon/errors";
import { inform } from "../views/messages";
import { word } from "../words/format";

/** The first answer wins. If that was another client's, the user is told what it was. */
export async function answer(
  cadre: Cadre,
  { id, runId }: Pick<Approval, "id" | "runId">,
  approve: boolean,
  words = "",
): Promise<void> {
  const { approvals } = await cadre.trustedClient();
  try {
    await approvals.answerApproval({ approvalId: id, approve, answer: words });
  } catch (error) {
    if (!hasCode(error, Code.FailedPrecondition)) throw error;
    const all = await approvals.listApprovals({ runId, includeAnswered: true });
    const state = all.approvals.find((approval) => approval.id === id)?.state;
    if (state === undefined || state === ApprovalState.PENDING) throw error;
    void inform(`That was already ${word(ApprovalState, state)}, so your answer was not used.`);
  }
  cadre.board.refresh();
}
