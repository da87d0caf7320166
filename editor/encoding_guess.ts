/**
 * Guesses the encoding of bytes that are not UTF-8.
 *
 * Each candidate decodes the same sample, and is scored by how likely its language is to produce
 * those characters. Source files often hold only a few words beyond ASCII, and what matters most
 * is to know when those are too few: the gap between the two best scores says so.
 */

/** The chance of one character in text of a language. `before` is the character ahead of it. */
type Model = (character: string, before: string) => number;

const NONSENSE = 1e-9;
/** How much likelier than the runner-up a candidate must be, as a natural logarithm. */
const MARGIN = Math.log(10_000);
const SAMPLE_BYTES = 16_384;

const COMMON_KOREAN = "이다는의에을를하가고지한로기서은사리도자어시수인니대있정일아나들그해" +
  "적으전부스것상보게제요주면만라과국장구소여우성세원문와위내없입합습안녕글말용설명값함계" +
  "화트터드파력출오류동작경반환확필선택처데래름번호목록변메테석째줄첫두";
const COMMON_CHINESE = "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生" +
  "能而子那得于着下自之年过发后作里用道行所然家种事成方多经么去法学如都同现当没动面起看定" +
  "天分还进好小部其些主样理心本前开文件数据置设注释世界测试第二三函返回值名字错误输入";
const COMMON_TRADITIONAL = `${COMMON_CHINESE}這個們來為國說時會對於著過發後裡種經麼學現當沒動` +
  "還進樣開數據設註釋測試錯誤輸";

const PUNCTUATION = /[\u3000-\u303f\uff01-\uff5e·…‘’“”※→]/;

/** `first` and `last` are the codes that bound the encoding's block of everyday characters. */
function ideographs(label: string, common: string, first: number, last: number): Model {
  let usual: Set<string> | undefined;
  return (character) => {
    if (common.includes(character)) return 3e-3;
    if (PUNCTUATION.test(character)) return 1e-3;
    usual ??= block(label, first, last);
    return usual.has(character) ? 1e-4 : 1e-7;
  };
}

function japanese(label: string, first: number, last: number): Model {
  const kanji = ideographs(label, "日本語人年大中行定設数値名前時世界文字", first, last);
  return (character, before) => /[ぁ-んァ-ヶー]/.test(character) ? 5e-3 : kanji(character, before);
}

/** The characters of two-byte codes `first` to `last`, without the extensions between their rows. */
function block(label: string, first: number, last: number): Set<string> {
  const decoder = new TextDecoder(label);
  const lowestTrail = label === "shift_jis" || label === "big5" ? 0x40 : 0xa1;
  const characters = new Set<string>();
  for (let code = first; code <= last; code++) {
    if ((code & 0xff) < lowestTrail) continue;
    characters.add(decoder.decode(Uint8Array.of(code >> 8, code & 0xff)));
  }
  return characters;
}

const CANDIDATES: Record<string, Model> = {
  "utf-8": () => 1e-3,
  "windows-949": ideographs("euc-kr", COMMON_KOREAN, 0xb0a1, 0xc8fe),
  "shift_jis": japanese("shift_jis", 0x889f, 0x9872),
  "euc-jp": japanese("euc-jp", 0xb0a1, 0xcfd3),
  "gbk": ideographs("gbk", COMMON_CHINESE, 0xb0a1, 0xd7f9),
  "big5": ideographs("big5", COMMON_TRADITIONAL, 0xa440, 0xc67e),
  // Accented letters stand among ASCII ones; Cyrillic letters stand among their own.
  "windows-1252": (character, before) => {
    const chance = /[à-öø-üßÀÄÅÇÉÖÜ€£©°«»–—‘’“”…]/.test(character) ? 3e-2 : 1e-3;
    return before > "\x7f" ? chance / 30 : chance;
  },
  "windows-1251": (character, before) => {
    if (!/[а-яё]/i.test(character) || /[a-z]/i.test(before)) return 1e-4;
    const upper = /[А-ЯЁ]/.test(character);
    return upper && before > "\x7f" ? 3e-4 : upper ? 4e-3 : 2e-2;
  },
};

/** Those that bytes can prove. The single-byte encodings all accept each other's text. */
const PROVABLE = new Set(["windows-949", "shift_jis", "euc-jp", "gbk", "big5"]);

/** The likeliest encoding, and whether the bytes leave no reasonable doubt. */
export function guessEncoding(bytes: Uint8Array): { label: string; certain: boolean } {
  const sample = sampleOf(bytes);
  const [best, second] = Object.entries(CANDIDATES).map(([label, model]) => {
    let score = 0;
    let count = 0;
    let valid = true;
    let before = " ";
    // Streaming holds back a character that the end of the sample cuts in two.
    const stream = sample.length >= SAMPLE_BYTES;
    for (const character of new TextDecoder(label).decode(sample, { stream })) {
      if (character > "\x7f") {
        const nonsense = character === "\ufffd" || character < "\xa0";
        score += Math.log(nonsense ? NONSENSE : model(character, before));
        valid &&= !nonsense;
        count++;
      }
      before = character;
    }
    return { label, score, fluent: valid && score / count > Math.log(5e-5) };
  }).sort((a, b) => b.score - a.score);
  const certain = PROVABLE.has(best.label) && best.fluent && best.score - second.score > MARGIN;
  return { label: best.label, certain };
}

/** The stretches of `bytes` that are not ASCII, each with the byte on either side. */
function sampleOf(bytes: Uint8Array): Uint8Array {
  const sample: number[] = [];
  for (let i = 0; i < bytes.length && sample.length < SAMPLE_BYTES; i++) {
    if (bytes[i] > 0x7f || bytes[i - 1] > 0x7f || bytes[i + 1] > 0x7f) sample.push(bytes[i]);
  }
  return Uint8Array.from(sample);
}
