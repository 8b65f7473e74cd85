"""The only code that starts pnpm: find it, run it and explain its errors."""
