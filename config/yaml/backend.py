"""PyYAML's libyaml parser and emitter if available, otherwise its pure Python ones."""

import yaml

Loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
Dumper = yaml.CDumper if yaml.__with_libyaml__ else yaml.Dumper
