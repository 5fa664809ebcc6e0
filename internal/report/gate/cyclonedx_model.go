package gate

// The part of CycloneDX 1.6 that the report uses. The format's own library
// compiles patterns as it loads, which every command would wait for.

type bom struct {
	Schema          string             `json:"$schema"`
	Format          string             `json:"bomFormat"`
	SpecVersion     string             `json:"specVersion"`
	SerialNumber    string             `json:"serialNumber"`
	Version         int                `json:"version"`
	Metadata        bomMetadata        `json:"metadata"`
	Components      []bomComponent     `json:"components"`
	Dependencies    []bomDependency    `json:"dependencies"`
	Compositions    []bomComposition   `json:"compositions,omitzero"`
	Vulnerabilities []bomVulnerability `json:"vulnerabilities"`
}

type bomMetadata struct {
	Tools struct {
		Components []bomComponent `json:"components"`
	} `json:"tools"`
	Component  bomComponent  `json:"component"`
	Properties bomProperties `json:"properties"`
}

type bomComponent struct {
	Ref        string        `json:"bom-ref,omitzero"`
	Type       string        `json:"type"`
	Name       string        `json:"name"`
	Version    string        `json:"version,omitzero"`
	Scope      string        `json:"scope,omitzero"`
	Licenses   []bomLicense  `json:"licenses,omitzero"`
	PURL       string        `json:"purl,omitzero"`
	Properties bomProperties `json:"properties,omitzero"`
}

type bomLicense struct {
	Expression string `json:"expression"`
}

type bomProperty struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type bomProperties []bomProperty

// add puts a value, if there is one, under this program's prefix.
func (p *bomProperties) add(name, value string) {
	if value != "" {
		*p = append(*p, bomProperty{toolName + ":" + name, clean(value)})
	}
}

type bomDependency struct {
	Ref       string   `json:"ref"`
	DependsOn []string `json:"dependsOn"`
}

type bomComposition struct {
	Aggregate  string   `json:"aggregate"`
	Assemblies []string `json:"assemblies"`
}

type bomVulnerability struct {
	ID             string         `json:"id"`
	Source         bomSource      `json:"source"`
	References     []bomReference `json:"references,omitzero"`
	Ratings        []bomRating    `json:"ratings,omitzero"`
	CWEs           []int          `json:"cwes,omitzero"`
	Description    string         `json:"description,omitzero"`
	Recommendation string         `json:"recommendation,omitzero"`
	Analysis       bomAnalysis    `json:"analysis,omitzero"`
	Affects        []bomAffected  `json:"affects"`
	Properties     bomProperties  `json:"properties,omitzero"`
}

type bomSource struct {
	Name string `json:"name"`
	URL  string `json:"url,omitzero"`
}

type bomReference struct {
	ID     string    `json:"id"`
	Source bomSource `json:"source"`
}

type bomRating struct {
	Score    *float64 `json:"score,omitzero"`
	Severity string   `json:"severity"`
	Method   string   `json:"method,omitzero"`
	Vector   string   `json:"vector,omitzero"`
}

type bomAnalysis struct {
	State         string `json:"state,omitzero"`
	Justification string `json:"justification,omitzero"`
	Detail        string `json:"detail,omitzero"`
}

type bomAffected struct {
	Ref string `json:"ref"`
}
