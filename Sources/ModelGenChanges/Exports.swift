@_exported import ModelGenSchema
