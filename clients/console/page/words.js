// Numbers and codes in plain words.

export const UNKNOWN_POSITION = "FINGER_POSITION_UNSPECIFIED";
export const HANDS = ["Right", "Left"];
export const DIGITS = ["thumb", "index", "middle", "ring", "little"];

// No test has enough strangers to bear out longer odds than these.
const MOST_STRANGERS = 1e9;
const MOST_SEARCHES = 1e6;
const ANY_SEARCH = "in any search";

const TIME_FORMAT = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

/**
 * @param {string} hand
 * @param {string} digit
 */
export function positionOf(hand, digit) {
  return `FINGER_POSITION_${hand}_${digit}`.toUpperCase();
}

/** @param {string} position */
export function positionName(position) {
  if (position === UNKNOWN_POSITION) return "Unknown finger";
  return capitalised(position.replace("FINGER_POSITION_", "").replace("_", " ").toLowerCase());
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {string} text */
export function withStop(text) {
  return /[.?]$/.test(text) ? text : `${text}.`;
}

/** @param {number | string} value */
export function number(value) {
  return Number(value).toLocaleString("en");
}

/**
 * @param {number | string} value
 * @param {string} noun
 */
export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${Number(value) === 1 ? noun : plural}`;
}

/** @param {number | string} value */
export function bytes(value) {
  const units = ["KiB", "MiB", "GiB"];
  const power = units.findIndex(
    (_, i) => i === units.length - 1 || Number(value) < 1024 ** (i + 2),
  );
  return `${number((Number(value) / 1024 ** (power + 1)).toFixed(1))} ${units[power]}`;
}

/** @param {string} timestamp */
export function time(timestamp) {
  return TIME_FORMAT.format(new Date(timestamp));
}

/** @param {number} value such as 4,321, which gives "4,300", or 2,500,000 for "2.5 million" */
function roughly(value) {
  const notation = value < 1e6 ? "standard" : "compact";
  const maximumSignificantDigits = value < 10 ? 1 : 2;
  return value.toLocaleString("en", { notation, compactDisplay: "long", maximumSignificantDigits });
}

/**
 * How rarely one stranger does so well.
 * @param {number} score -10 log10 of the false match rate
 */
export function comparisonOdds(score) {
  const strangers = 10 ** (score / 10);
  if (strangers < 2) return "Any stranger might score this well.";
  const about = strangers > MOST_STRANGERS ? "Fewer than" : "About";
  const many = roughly(Math.min(strangers, MOST_STRANGERS));
  return `${about} 1 stranger in ${many} would score this well.`;
}

/**
 * The same for a search, in which every subject is another chance. To follow "by chance".
 * @param {number} score
 * @param {number} subjects
 */
export function searchOdds(score, subjects) {
  const rate = Math.min(1, 10 ** (-score / 10));
  const share = -Math.expm1(Math.max(1, subjects) * Math.log1p(-rate));
  if (share > 1 / 2) return ANY_SEARCH;
  const about = share < 1 / MOST_SEARCHES ? "less than" : "about";
  return `${about} once in ${roughly(1 / Math.max(share, 1 / MOST_SEARCHES))} searches`;
}

/**
 * @param {number} score
 * @param {number} subjects
 */
export function searchSentence(score, subjects) {
  const among = `Among ${count(subjects, "subject")}`;
  return `${among}, such a score can come by chance ${searchOdds(score, subjects)}.`;
}

/**
 * @param {number} score
 * @param {number} subjects
 */
export function searchPhrase(score, subjects) {
  const odds = searchOdds(score, subjects);
  return odds === ANY_SEARCH ? "Could well be chance" : `By chance ${odds}`;
}

/**
 * Whether a print is worth capturing again, by its quality and its number of minutiae.
 * @param {Finger} finger
 * @returns {{word: string, tone: "good" | "warn" | "bad"}}
 */
export function grade({ quality = 100, minutia_count }) {
  if (quality < 20 || minutia_count < 16) return { word: "Poor", tone: "bad" };
  if (quality < 40 || minutia_count < 24) return { word: "Fair", tone: "warn" };
  return { word: "Good", tone: "good" };
}
