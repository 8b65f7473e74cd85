"""The table of operations, by capability. Each loads and calls the function of its command."""

from reinpm.api.table import changing, fetching, reading

OPERATIONS = reading.OPERATIONS | fetching.OPERATIONS | changing.OPERATIONS
