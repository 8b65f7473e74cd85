// Loaded into pnpm 10, for what it has no setting for.
const { Socket } = require("node:net");
const zlib = require("node:zlib");

// It unpacks a tarball whole, in memory.
const { gunzipSync } = zlib;
const maxOutputLength = Number(process.env.REIN_MOST_UNPACKED);

zlib.gunzipSync = (packed, options) => {
  try {
    return gunzipSync(packed, { maxOutputLength, ...options });
  } catch (error) {
    if (error.code !== "ERR_BUFFER_TOO_LARGE") throw error;
    throw new Error("the archive is larger than pnpm accepts");
  }
};

// It says nothing while a list of versions arrives. An empty line shows that bytes have come.
const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  let told = 0;
  const timer = setInterval(() => {
    if (this.bytesRead > told) process.stderr.write("\n");
    told = this.bytesRead;
  }, 500).unref();
  this.once("close", () => clearInterval(timer));
  return connect.apply(this, args);
};
