package cli

import (
	"github.com/vulngraph/vulngraph/internal/eval"
	"github.com/vulngraph/vulngraph/internal/feed"
	"github.com/vulngraph/vulngraph/internal/guard/installs"
	"github.com/vulngraph/vulngraph/internal/hook"
	"github.com/vulngraph/vulngraph/internal/input"
	"github.com/vulngraph/vulngraph/internal/license"
	"github.com/vulngraph/vulngraph/internal/live"
	"github.com/vulngraph/vulngraph/internal/lockfile"
	"github.com/vulngraph/vulngraph/internal/lockfile/tomltree"
	"github.com/vulngraph/vulngraph/internal/lockfile/yamltree"
	"github.com/vulngraph/vulngraph/internal/mcp"
	"github.com/vulngraph/vulngraph/internal/policy"
	"github.com/vulngraph/vulngraph/internal/record"
	"github.com/vulngraph/vulngraph/internal/release"
	"github.com/vulngraph/vulngraph/internal/target"
)

// limits names the sizes past which input is refused. Each constant gives its reason.
func limits() map[string]int64 {
	return map[string]int64{
		"file_bytes":              lockfile.MaxFileSize,
		"line_bytes":              lockfile.MaxLineLength,
		"nesting":                 lockfile.MaxNesting,
		"entries":                 lockfile.MaxEntries,
		"include_depth":           lockfile.MaxIncludeDepth,
		"yaml_alias_nodes":        yamltree.MaxAliasNodes,
		"toml_values":             tomltree.MaxValues,
		"target_bytes":            target.MaxLength,
		"stdin_lines":             input.MaxStdinLines,
		"feed_record_bytes":       feed.MaxRecordSize,
		"archive_expansion_ratio": feed.MaxExpansion,
		"snapshot_bytes":          release.MaxSnapshotBytes,
		"license_text_bytes":      license.MaxTextBytes,
		"policy_bytes":            policy.MaxFileSize,
		"eval_file_bytes":         eval.MaxFileBytes,
		"hook_input_bytes":        hook.MaxEventBytes,
		"guard_command_bytes":     installs.MaxCommandBytes,
		"scan_record_bytes":       record.MaxBytes,
		"mcp_request_bytes":       mcp.MaxRequestBytes,
		"mcp_batch_packages":      mcp.MaxBatch,
		"live_response_bytes":     live.MaxBodyBytes,
	}
}
