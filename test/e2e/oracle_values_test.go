package e2e

// oracleYAMLRules are the spellings that values and templates share.
var oracleYAMLRules = oracleRules{
	"@word": {"red", "green", "blue"},
	"@null": {"null", "null", "~", "Null"},
	"@text": {
		`@word`, `""`, `'it''s'`, `"a: b # c"`, `"<&>"`, `" padded "`, `"é\u2028\t😀"`, `"two\nlines\n"`, `"---"`,
		`"no"`, `'1.10'`, `!!str 5`, `!!binary aGk=`, `2020-01-01`, `2020-01-01T10:00:00Z`, `12:30:45`, `"${HOME}"`,
		`a sentence that is long enough for toYaml to fold it where it passes the eightieth column of its line`,
	},
	"@number": {
		"0", "7", "-0", "+1", "1.0", "1.10", ".5", "1e3", "1e-7", "0x1F", "0o17", "017", "089", "0b11", "1_000",
		"1000000", "12345678901", "9007199254740993", "!!float 1", `!!int "3"`,
	},
	"@boolean": {"true", "false", "yes", "no", "on", "Off", "y", "N", "TRUE"},
	"@scalar":  {"@text", "@text", "@number", "@number", "@boolean", "@null", "@null"},
	"@key":     {"on", "n", "1", "1.10", "0x10", "2020-01-01", "a.b", "a/b", `"yes"`, `"with space"`},
	"@block": {
		"«|•|-•|+•>•>-•>+»\n  one @word\n  two",
		"«|•|+•|+•>-•>+»\n  before blank lines\n\n",
		"«|•|+•>»\n  one\n\n    deeper\n  ends in spaces  ",
		"«|2•|2+•>2-»\n    indented\n  less",
		"«|•|+» # a comment\n  ---\n  # no comment\n  ...\n",
	},
	"@list": {
		"[]", "@null", "[@scalar, @scalar]", "[[@number], [], {}]",
		"\n  - @scalar\n  - @word ?\n  - @scalar ?",
		"\n  - name: a ?\n    value: @scalar ?\n  - name: «b•a»\n    more: {deep: @scalar} ?\n  - name: c ?",
	},
	"@flow": {"@null", "{}", "@scalar", "{a: @scalar}", "{b: {c: @scalar}}", "{a: @scalar, b: {c: @scalar, d: @null}}"},
	"@tree": {
		"@flow", "@flow",
		"\n  a: @scalar ?\n  b: ?\n    c: @scalar ?\n    d: ?\n      e: @scalar ?\n      f: @null ?",
		"\n  a: @scalar\n  b:\n    c: @scalar\n    d: {e: @scalar, f: @word}",
	},
}

// oracleValueRules use the same few keys at every level, so that the levels collide.
var oracleValueRules = oracleRules{
	"@anchors": {`base: &base {replicas: 1, colour: @word, deep: {a: @scalar}}
more: &more {«<<: *base, •»replicas: 2, size: @scalar}
word: &word @word`},

	"@settings": {`scalar: «@scalar•@scalar•*word»
@key: @scalar ?
block: @block ?
list: @list ?
tree: @tree ?
merged: ?
  replicas: 5 ?
  <<: «*base•*more•[*base, *more]•[*more, *base]•{inline: @scalar}»
  colour: @scalar ?
  deep: {b: @scalar} ?`},

	"@switch": {"true", "true", "true", "yes", "false", "no", "@null", `"false"`},

	// What a parent chart, or the user, says of the subcharts.
	"@subcharts": {`tags: {front: @switch, back: @switch} ?
global: ?
  disks: @switch ?
  @settings
db: ?
  enabled: @switch ?
  @settings
  exports: {shared: {imported: @flow}} ?
  global: {tree: @flow} ?
  disk: ?
    enabled: @switch ?
    tree: @tree
cache: ?
  enabled: @switch ?
  tree: @tree
  disk: {enabled: @switch, scalar: @scalar} ?
web: ?
  @settings`},

	"@imports": {`import-values: ?
  - «shared•absent•{child: merged, parent: merged}»
  - {child: «tree•tree.b•base», parent: «tree•imported•imported.deep•global.tree•.»} ?
  - shared ?`},

	"@flag": {
		"--set=scalar=«null•007•1.10•true•12345678901•»", "--set=tree.b.c=@word", "--set=«tree•db.tree•global.tree»=null",
		"--set=«db•cache».enabled=«true•false»", "--set=tags.front=false", "--set=fresh[1].name=@word",
		"--set=list={a,1,null}", `--set=a\.b=c\,d,e=f`, "--set-string=scalar=«null•1•true»",
	},
}

// oracleValues are the charts' defaults, and the user's two files and flags.
const oracleValues = `
-- app/values.yaml --
@anchors
@settings
@subcharts
template: "«{{ .Release.Name }}•{{ .Values.scalar }}•{{ include \"lib.name\" . }}•{{ tpl \"{{ 1 }}\" . }}»"
imported: @tree ?
«••••---»
late: @scalar
-- app/charts/db/values.yaml --
@anchors
@settings
enabled: @switch ?
exports: {shared: {imported: @flow, scalar: @scalar}}
global: {tree: @flow, own: @scalar} ?
disk: ?
  @settings
-- app/charts/db/charts/disk/values.yaml --
@anchors
@settings
exports: {shared: {tree: @flow}} ?
global: {list: [@scalar]} ?
-- app/charts/web/values.yaml --
@anchors ?
tree: @tree ?
-- first.yaml --
--- ?
@anchors
@settings
@subcharts
-- second.yaml --
# This may be all.
tree: @tree ?
global: {tree: @flow} ?
«db•cache•web»: {tree: @flow, scalar: @null} ?
«•••---»
list: @list ?
-- flags --
@flag ?
@flag ?
`
