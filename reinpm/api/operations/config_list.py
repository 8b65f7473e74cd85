"""Read all settings."""

from reinpm.api.context import Context
from reinpm.api.declaring import operation
from reinpm.system.config_edits import settings


@operation("reads", needs=("load",))
def config_list(context: Context) -> dict[str, str]:
    """Give the settings that you have chosen."""
    return settings()
