"""The only code that starts pnpm: find it, run it, read its lock file and explain its errors."""
