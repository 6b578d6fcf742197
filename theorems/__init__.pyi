from .errors import UsageError as UsageError
