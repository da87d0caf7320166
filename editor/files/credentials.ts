/**
 * What is protected by default, by its name or by how its content starts. Pure. Paths are folded:
 * in lower case, with `/`. Each function returns what it takes the file for, as in "it is …".
 */

/** How much of a file {@linkcode credentialsIn} looks at. */
export const HEAD_BYTES = 16 * 1024;

const ENV = "an env file";
const KEY = "a private key or a keystore";
const LOGIN = "a file of credentials";
const CLOUD = "a cloud's credentials or state";
const SESSION = "a saved browser session or recorded traffic";
/** Whoever writes one chooses what runs next. */
const AGENT = "an agent's config, which can hold keys and start programs";

const DATA = String.raw`\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv)`;
const STAGE = "(local|dev|development|test|stage|staging|prod|production|secrets?)";

/** These cover all that they hold, even above a root. */
const FOLDERS = names(
  String.raw`\.(git|ssh|gnupg|aws|azure|kube|terraform|direnv|oci|auth|secrets?)
  \.config/(gcloud|gh|hub|doctl|rclone|op|configstore) \.wrangler/config`,
  "(/|$)",
);

/** Each is the end of a file's path. `*` stays within a name. */
const FILES = Object.entries({
  [ENV]: String
    .raw`\.env(rc|s|ironment|${STAGE})?([^a-z/]*)? \.flaskenv *\.env(rc)? \.dev\.vars(\.*)?
    (*[._-])?env([._-]${STAGE})+(${DATA})? (*\.)?env\.json *\.env${DATA} local\.settings\.json
    *\.postman_(environment|globals)\.json \.?mise\.local\.toml`,
  [KEY]: String.raw`id_(rsa|dsa|ecdsa|ed25519)([_-][^./]+)? key(store)?\.properties
    *\.(pem|key|p8|p12|pfx|pkcs12|ppk|jks|jceks|bks|keystore|keytab|kdbx|keychain(-db)?|ovpn)`,
  [LOGIN]: String.raw`[._]netrc \.(git-credentials|gitconfig|npmrc|pnpmrc|yarnrc(\.yml)?|pypirc)
    \.?bunfig\.toml pip\.(conf|ini) \.(pgpass|my\.cnf|mylogin\.cnf|htpasswd|authinfo|sentryclirc)
    \.(vault-token|vault[_-]pass*|dockercfg) \.docker/config\.json containers/auth\.json
    \.m2/settings\.xml \.gradle/gradle\.properties \.[a-z_]+_history
    (*[._-])?(credentials|creds|secrets)([._-]${STAGE})?(${DATA})? client_secret*\.json
    *\.secret \.(ftpconfig|pg_service\.conf|dockerconfigjson) \.vscode/sftp\.json sentry\.properties
    \.(fly|doppler)/\.?(config|doppler)\.ya?ml`,
  [CLOUD]: String.raw`(*\.)?kubeconfig([._-][^./]+)?(${DATA})? \.(s3cfg|boto|terraformrc)
    terraform\.rc *\.tfrc\.json rclone\.conf *\.(tfstate|tfvars|tfplan)(\.json)? *accesskeys\.csv
    *service[_-]?account*\.json *firebase-adminsdk*\.json \.runtimeconfig\.json`,
  [SESSION]: String.raw`*\.har(\.(json|zip|gz))? *(storage|auth)[._-]?state*\.json
    cookies\.(txt|sqlite) cookie[._-]?jar(\.txt)?`,
  [AGENT]: String.raw`(*[._-])?mcp([_-]?(config|settings|servers))?\.(jsonc?|ya?ml|toml)
    \.claude\.json claude_desktop_config\.json \.?(opencode|crush)\.jsonc? \.aider\.conf\.yml
    \.(claude|gemini|qwen|zed|amp|factory)/settings(\.local)?\.json zed/settings\.json
    \.(codex|continue|opencode|copilot|devin)/config(\.local)?${DATA} \.codex/auth\.json
    \.(cursor|windsurf|codex)/(hooks|cli|environment)\.json opencode/(auth|config)\.json
    \.(continue/mcpservers|github/hooks)/*${DATA} goose/config\.yaml`,
}).map(([kind, list]) => ({ kind, pattern: names(list, "$") }));

/** A folder of env files, and one of secrets with a file for each. Source may live in the second. */
const ENV_FOLDER = /(^|\/)\.env(s|[._-][^/]*)?\//;
const SECRETS_FOLDER = /(^|\/)(secrets|credentials)\/[^./][^/]*$/;

/** What editors, file managers and people add to the name of a copy. */
const COPY = /( - copy| copy( \d+)?| ?\(\d+\))(?=\.|$)/g;
const BACKUP = /([~#]|\.~\d+~|\.(sw[a-p]|un~)|[._-](bak|backup|old|orig|rej|save|tmp|copy|\d+))$/;

const HIDDEN = /(^|\/)#?\./;
const TEMPLATE =
  /(^|[/._-])(example|sample|template|tmpl|schema)([._-](env|json|ya?ml|toml))?$|\.dist$|\.d\.ts$/;
/** `locales/en/credentials.json` holds the words of a page about them. */
const TRANSLATION = /(^|\/)(locales?|i18n|langs?|translations?)\/.*\.(json5?|ya?ml)$/;
const SOURCE_OR_MEDIA =
  /\.(vue|[cm]?[jt]sx?|py[iw]?|go|rs|rb|php|java|kt|cs|html?|css|s[ac]ss|less|styl|mdx?|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf)$/;

/** Each shape is a list of patterns that must all match. */
const SHAPES: [kind: string, ...patterns: RegExp[]][] = [
  [
    ENV,
    /^(export )?\w*(SECRET\w*|PASSWORD|TOKEN|(API|ACCESS|PRIVATE)_?KEY)=["']?[^\s"'$]/m,
    /^((#.*|(export )?\w+=.*| *)(\n|$))+$/,
  ],
  [LOGIN, /^machine \S+\s+login \S+\s+password \S/m],
  [LOGIN, /^https?:\/\/[^\s:/@]+:[^\s/@]+@\S+(\n|$)/],
  [LOGIN, /^\/\/\S+:_(authToken|auth|password)=[^\s$]/m],
  [KEY, /-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----(\s|\\[rn])+([\w+/]{20}|[\w-]+: )/],
  [KEY, /^(PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1)/m],
  [CLOUD, /"type"\s*:\s*"service_account"/, /"private_key"\s*:/],
  [CLOUD, /"client_secret"\s*:/, /"(refresh_token|token_uri)"\s*:/],
  [CLOUD, /"terraform_version"\s*:/, /"lineage"\s*:/],
  [CLOUD, /^aws_secret_access_key *= *[\w+/]{40}/m],
  [CLOUD, /^clusters:/m, /^ +(certificate-authority-data|client-key-data|token):/m],
  [CLOUD, /^kind: *["']?Secret["']? *$/m, /^(data|stringData):/m],
  [LOGIN, /^\s*\{\s*"(auths|http-basic|github-oauth|gitlab-token)"\s*:\s*\{\s*"[^"]*[.:]/],
  [SESSION, /^\s*[[{]/, /"(cookies|httpOnly)"\s*:/, /"domain"\s*:/, /"value"\s*:/],
  [SESSION, /"origins"\s*:\s*\[\s*\{/, /"(localStorage|indexedDB)"\s*:\s*\[/],
  [SESSION, /^\s*\{\s*"log"\s*:\s*\{/, /"creator"\s*:/, /"(entries|pages)"\s*:\s*\[/],
  [SESSION, /^# (Netscape )?HTTP Cookie File/],
  [
    AGENT,
    /"(mcp|[\w.]*mcpServers|context_servers)"\s*:\s*\{\s*"[^"]+"\s*:\s*\{/,
    /"(command|url|serverUrl|httpUrl)"\s*:\s*["[]/,
  ],
];

/** `inside` is the part of `path` below its root. `isFolder` is asked only if that decides. */
export function credentialsAt(
  path: string,
  inside: string,
  isFolder: () => boolean,
): string | undefined {
  const folder = FOLDERS.exec(path)?.[0].replace(/^\/|\/$/g, "");
  if (folder) return `'${folder}' or lies in it`;
  // A search asks about every file, and most are source. Of that, only a hidden name can count.
  if (SOURCE_OR_MEDIA.test(path) && !HIDDEN.test(inside)) return undefined;
  const forms = originalsOf(path);
  if (forms.some((form) => TEMPLATE.test(form))) return undefined;
  if (ENV_FOLDER.test(inside)) return ENV;
  const named = FILES.find(({ pattern }) => forms.some((form) => pattern.test(form)))?.kind;
  const kind = named ?? (SECRETS_FOLDER.test(inside) && mayHoldCredentials(inside) && LOGIN);
  if (!kind || (kind !== ENV && TRANSLATION.test(inside))) return undefined;
  return isFolder() ? undefined : kind;
}

/** Whether a file of this name holds the variables in use, and is no template of them. */
export function isEnvFile(name: string): boolean {
  return /env|vars/.test(name) && credentialsAt(name, name, () => false) === ENV;
}

/** Whether a file's content can make it protected. That of source never does. */
export function mayHoldCredentials(inside: string): boolean {
  return ![SOURCE_OR_MEDIA, TEMPLATE, TRANSLATION, /(^|\/)package\.json$/]
    .some((pattern) => pattern.test(inside));
}

/** Tells the files that have no usual name: a downloaded key, or a session saved as `admin.json`. */
export function credentialsIn(bytes: Uint8Array): string | undefined {
  // Every shape is ASCII, which this leaves of UTF-16 and of a byte order mark too.
  const head = new TextDecoder("latin1").decode(bytes.subarray(0, HEAD_BYTES))
    .replace(/[^\t\n -~]+/g, "");
  return SHAPES.find(([, ...patterns]) => patterns.every((pattern) => pattern.test(head)))?.[0];
}

/** Whether a file starts as a saved browser session does. */
export function isSession(bytes: Uint8Array): boolean {
  return /^\s*\{\s*"(cookies|origins)"\s*:\s*\[/.test(new TextDecoder().decode(bytes));
}

/** Why a session may not be saved under a name: it would be readable, or taken for another file. */
export function sessionFault(inside: string): string | undefined {
  if (!inside.endsWith(".json") || !mayHoldCredentials(inside)) {
    return "name a .json file that is no template or translation, so that it is protected";
  }
  // Playwright's users keep their sessions in a folder named `.auth`.
  const path = inside.replace(/(^|\/)\.auth\//, "$1");
  const kind = credentialsAt(path, path, () => false);
  return kind === SESSION ? undefined : kind && `that is the name of ${kind}`;
}

/** A path, and those of the files that it may be a backup of: `.env` for `#.env#` or `.env.swp`. */
function originalsOf(path: string): string[] {
  const start = path.lastIndexOf("/") + 1;
  const typed = path.slice(start);
  let name = typed.replace(COPY, "").replace(/^\.?#/, "");
  while (BACKUP.test(name)) name = name.replace(BACKUP, "");
  if (name === typed) return [path];
  // Vim puts a dot in front of a name that has none.
  return [typed, name, name.replace(/^\./, "")].map((each) => path.slice(0, start) + each);
}

function names(list: string, end: string): RegExp {
  const choices = list.trim().split(/\s+/).join("|").replaceAll("*", "[^/]*");
  return new RegExp(`(^|/)(${choices})${end}`);
}
