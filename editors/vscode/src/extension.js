// Start `rein lsp`, and give it the few commands that the protocol lacks.

const os = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { findServer } = require("./find-server");
const { showGraph } = require("./graph");

let client;
let log;
let starting = Promise.resolve();

function activate(context) {
  log = vscode.window.createOutputChannel("Rein", { log: true });
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("rein.restart", restart),
    vscode.commands.registerCommand("rein.showGraph", graph),
    vscode.commands.registerCommand("rein.showReferences", showReferences),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("rein.serverPath")) restart();
    }),
  );
  return restart();
}

async function deactivate() {
  const last = client;
  client = undefined;
  if (last?.isRunning()) await last.stop();
}

// One after another, so that two changes of a setting never leave two servers.
function restart() {
  starting = starting.then(deactivate).then(start).catch((error) => log.error(error));
  return starting;
}

async function start() {
  const wanted = vscode.workspace.getConfiguration("rein").get("serverPath") || "rein";
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const command = findServer(wanted, vscode.workspace.isTrusted ? folder : undefined);
  if (!command) {
    sayHowToGetOne(wanted);
    return;
  }
  // Started in the workspace, a version manager's shim would let a file there pick the program.
  const server = { command, args: ["lsp"], options: { cwd: os.homedir() } };
  client = new LanguageClient("rein", "Rein", server, {
    documentSelector: [{ language: "rein", scheme: "file" }],
    outputChannel: log,
  });
  await client.start();
}

async function sayHowToGetOne(wanted) {
  const choice = await vscode.window.showErrorMessage(
    `Cannot find "${wanted}". Install it with "pipx install ." in a checkout of reinpm, ` +
      "or set rein.serverPath to where it is.",
    "Open Settings",
    "Try Again",
  );
  if (choice === "Try Again") await restart();
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "rein.serverPath");
  }
}

async function graph(uri = vscode.window.activeTextEditor?.document.uri) {
  await (client?.isRunning() ? starting : restart());
  if (client && uri) await showGraph(client, uri);
}

// The command of the references lens. VS Code's own takes its classes, and not JSON.
function showReferences(uri, position, locations) {
  const { asUri, asPosition, asLocation } = client.protocol2CodeConverter;
  const place = [asUri(uri), asPosition(position)];
  return vscode.commands.executeCommand(
    "editor.action.showReferences",
    ...place,
    locations.map((location) => asLocation(location)),
  );
}

module.exports = { activate, deactivate };
