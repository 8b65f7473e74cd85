// Drive the extension in code-server as a user would: by keys, and by what is on the screen.
// Arguments: playwright's folder, chromium, the address to open, the screenshots' folder, a story.

const assert = require("node:assert");
const [playwright, executablePath, address, shots, story] = process.argv.slice(2);

async function main() {
  const args = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"];
  const browser = await require(playwright).chromium.launch({ executablePath, args });
  const page = await browser.newPage({ viewport: { width: 1200, height: 640 } });
  page.setDefaultTimeout(60_000);
  const editor = new Editor(page);
  try {
    await page.goto(address);
    await page.locator(".monaco-workbench .explorer-folders-view").waitFor();
    await STORIES[story](editor, page);
  } catch (error) {
    await editor.shoot(`failed-${story}`);
    throw error;
  } finally {
    await browser.close();
  }
}

class Editor {
  constructor(page) {
    this.page = page;
    this.keys = page.keyboard;
  }

  async pick(typed, shown) {
    await this.keys.press("F1");
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.sees(".quick-input-list .monaco-list-row.focused", shown);
    await this.keys.press("Enter");
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
  }

  command(title) {
    return this.pick(`>${title}`, title);
  }

  async open(file) {
    const name = file.split("/").pop();
    await this.pick(file, name);
    await this.sees(".tab.active", name);
  }

  async saveAll() {
    await this.command("File: Save All");
    await this.seesNo(".tab.dirty");
  }

  goTo(line, column) {
    return this.pick(`:${line}:${column}`, `${line}`);
  }

  type(text) {
    return this.keys.type(text, { delay: 30 });
  }

  async quickFix(title, shot) {
    await this.keys.press("Control+.");
    await this.sees(".action-widget .monaco-list-row.focused", title);
    if (shot) await this.shoot(shot);
    await this.keys.press("Enter");
  }

  sees(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  seesNo(selector) {
    return this.page.locator(selector).first().waitFor({ state: "detached" });
  }

  // The editor draws a space as a no-break space.
  seesLine(text) {
    const pattern = text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", "\\s");
    return this.sees(".view-line", new RegExp(pattern));
  }

  async shoot(name) {
    await this.page.screenshot({ path: `${shots}/${name}.png`, animations: "disabled" });
  }
}

const STORIES = {
  async writing(editor, page) {
    await editor.open("review.rein");
    await editor.sees(".squiggly-error");

    await editor.goTo(14, 1);
    await editor.type("  return @./");
    await editor.sees(".suggest-widget", "@./ship");
    await editor.type("sh");
    await editor.sees(".suggest-widget .monaco-list-row.focused", "@./ship");
    await editor.keys.press("Enter");
    await editor.type("(lnk=link);");
    await editor.keys.press("Escape");
    await editor.sees(".squiggly-error");
    await editor.goTo(14, 19);
    await editor.command("Show or Focus Hover");
    await editor.sees(".monaco-hover", "argument-unknown");
    await editor.shoot("mistake");
    await editor.keys.press("Escape");
    await editor.goTo(14, 19);
    await editor.type("i");
    await editor.keys.press("Escape");
    await editor.seesNo(".squiggly-error");

    await editor.command("Format Document");
    await editor.seesLine("if (!proved) {");
    await editor.goTo(7, 10);
    await editor.keys.press("F2");
    await page.locator(".rename-input").fill("mended");
    await editor.keys.press("Enter");
    await editor.seesLine("if (!mended) {");
    await editor.saveAll();

    await editor.open("ship.rein");
    await editor.sees(".squiggly-warning");
    await editor.sees(".codelens-decoration", "1 reference");
    await editor.goTo(2, 26);
    await editor.quickFix("review/ship", "move");
    await editor.sees(".breadcrumbs-control", "review");
    await editor.seesNo(".squiggly-warning");
    await page.locator(".codelens-decoration a", { hasText: "1 reference" }).click();
    await editor.sees(".peekview-widget", "review.rein");
    await editor.keys.press("Escape");

    // A rename in the explorer, which the references must follow.
    await page.locator(".explorer-item", { hasText: "ship.rein" }).click();
    await editor.keys.press("F2");
    await page.locator(".explorer-item input").fill("deploy.rein");
    await editor.keys.press("Enter");
    await page.getByRole("button", { name: "OK" }).click();
    await editor.sees(".tab.active", "deploy.rein");
    await editor.seesLine("function deploy(");
    await page.waitForTimeout(2000); // the explorer takes the focus back a moment later
    await editor.saveAll();

    await editor.command("Rein: Restart the Language Server");
    await editor.open("review.rein");
    await editor.seesLine("@./review/deploy(link=link)");
    await editor.command("Rein: Show the Program's Graph");
    const graph = page.frameLocator("iframe.webview").frameLocator("iframe");
    await graph.locator("svg text", { hasText: "review/deploy" }).waitFor();
    await editor.command("View: Close Primary Side Bar");
    await editor.goTo(7, 10);
    await editor.command("Show or Focus Hover");
    await editor.sees(".monaco-hover", "review.mended");
    await editor.shoot("editor");
    assert.equal(await page.locator(".notification-toast").count(), 0);
  },

  async beginning(editor) {
    await editor.open("main.rein");
    await editor.sees(".squiggly-error");
    await editor.type("/** Greet.");
    await editor.keys.press("End");
    await editor.keys.press("Enter");
    await editor.type("export default function main(){return @./wave(to=`you`)}");
    await editor.keys.press("Escape");
    await editor.goTo(2, 42);
    await editor.quickFix("Create wave.rein");
    await editor.seesNo(".squiggly-error");
    await editor.open("main.rein");
    await editor.command("Format Document");
    await editor.seesLine("main() {");
    await editor.saveAll();
  },

  async schema(editor) {
    await editor.open("main.rein");
    await editor.sees(".codelens-decoration");
    await editor.open("link.schema.json");
    await editor.goTo(2, 13);
    await editor.type("Un");
    await editor.open("main.rein");
    await editor.sees(".squiggly-error");
  },

  async "no-server"(editor) {
    await editor.open("review.rein");
    await editor.sees(".notification-toast", "pipx install");
    await editor.shoot("no-server");
  },

  async trusted(editor) {
    await editor.open("review.rein");
    await editor.sees(".squiggly-error");
  },

  async untrusted(editor) {
    await editor.sees(".statusbar", "Restricted Mode");
    await editor.open("review.rein");
    await editor.sees(".squiggly-error");
    await editor.shoot("untrusted");
  },
};

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
