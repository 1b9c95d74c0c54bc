import type { Conclusion, Need } from '../judgement.js';

/** A verdict so far, and the step that would settle it. The verdict stands if the budget ends first. */
export interface Check {
  conclusion: Conclusion;
  need?: Need;
  /** What `need` is for, to finish the sentence "not checked: ...". */
  unchecked?: string;
}

export function withRemark(conclusion: Conclusion, remark: string): Conclusion {
  return { ...conclusion, reason: `${conclusion.reason}; ${remark}` };
}
