// Find the program to start. The open folder is never searched: a clone must not run code.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/** The path of `wanted`, if it is there. Only a `trustedFolder` gives a relative path a meaning. */
function findServer(wanted, trustedFolder) {
  return candidates(wanted.replace(/^~(?=\/)/, os.homedir()), trustedFolder).find(isProgram);
}

function candidates(wanted, trustedFolder) {
  if (path.isAbsolute(wanted)) return [wanted];
  if (wanted.includes("/")) return trustedFolder ? [path.join(trustedFolder, wanted)] : [];
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders.filter(path.isAbsolute).map((folder) => path.join(folder, wanted));
}

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

module.exports = { findServer };
