@_exported import ModelGenPredicates
@_exported import ModelGenSchema
