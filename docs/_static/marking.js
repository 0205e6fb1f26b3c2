// Read an answer as fi_handcalc/teaching/spelling.py does, and look up the verdict that Python gave it.

const THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const NUMBER = /^[+-]?(\d+\/\d+|(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?)$/i;

function numbersMeant(attempt, share) {
  let text = attempt.normalize("NFKC").replace(/[−ー]/g, "-").replaceAll("。", ".").replace(/[ _]/g, "");
  const percent = text.endsWith("%");
  text = text.replace(/%$/, "");
  text = text.replaceAll(",", THOUSANDS.test(text) ? "" : ".");
  const [above, below = 1] = text.split("/");
  const number = above / below;
  if (!NUMBER.test(text) || !Number.isFinite(number)) return [];
  return share || percent ? [number, number / 100] : [number];
}

function nameMeant(attempt) {
  const words = attempt.normalize("NFKC").toLowerCase().replaceAll("_", " ");
  return words.replace(/^[ ()[\].'"`]+|[ ()[\].'"`]+$/g, "").trim().replace(/\s+/g, " ");
}

// The verdict on `attempt`, or null if a number is wanted and this is none.
export function verdict(attempt, rules) {
  let matches = ({ name }) => nameMeant(name) === nameMeant(attempt);
  if (rules.kind === "number") {
    const meant = numbersMeant(attempt, rules.share);
    if (meant.length === 0) return null;
    matches = ({ number, allowance }) => meant.some((each) => Math.abs(each - number) <= allowance);
  }
  return rules.known.find(matches)?.verdict ?? rules.otherwise;
}
