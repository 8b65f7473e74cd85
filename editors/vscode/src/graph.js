// Show the graph of a program beside its source, and draw it again at each save.

const vscode = require("vscode");

async function showGraph(client, uri) {
  const ask = () => client.sendRequest("rein/graph", { uri: uri.toString() });
  let graph;
  try {
    graph = await ask();
  } catch (error) {
    vscode.window.showErrorMessage(error.message);
    return;
  }
  const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  const panel = vscode.window.createWebviewPanel("rein.graph", `Graph of ${graph.program}`, beside);
  const saves = vscode.workspace.onDidSaveTextDocument(async ({ languageId }) => {
    // While the program is broken, its last graph stays.
    const next = languageId === "rein" && (await ask().catch(() => undefined));
    if (next) panel.webview.html = await page(next.dot);
  });
  panel.onDidDispose(() => saves.dispose());
  panel.webview.html = await page(graph.dot);
}

// The panel runs no script and loads nothing, whatever a program's texts hold.
async function page(dot) {
  const graphviz = await require("@viz-js/viz").instance();
  const svg = graphviz.renderString(dot, { format: "svg_inline" });
  return `<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>svg { display: block; margin: 1em auto; max-width: 100%; height: auto; }</style>
${svg}`;
}

module.exports = { showGraph };
