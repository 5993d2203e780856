// An import names the app's model and its migration policy, so one `import` gives both.
@_exported import ModelGenRuntime
