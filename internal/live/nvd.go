package live

import "context"

type nvdText struct {
	Language string `json:"lang"`
	Value    string `json:"value"`
}

type nvdMetric struct {
	Data struct {
		Vector string  `json:"vectorString"`
		Score  float64 `json:"baseScore"`
	} `json:"cvssData"`
}

type nvdCVE struct {
	ID           string                 `json:"id"`
	Status       string                 `json:"vulnStatus"`
	Published    string                 `json:"published"`
	KEVAdded     string                 `json:"cisaExploitAdd"`
	KEVName      string                 `json:"cisaVulnerabilityName"`
	Descriptions []nvdText              `json:"descriptions"`
	Metrics      map[string][]nvdMetric `json:"metrics"`
	Weaknesses   []struct {
		Description []nvdText `json:"description"`
	} `json:"weaknesses"`
	References []struct {
		URL string `json:"url"`
	} `json:"references"`
}

func (c *Client) fetchNVD(ctx context.Context, cve string) ([]record, error) {
	var reply struct {
		Total           *int `json:"totalResults"`
		Vulnerabilities []struct {
			CVE nvdCVE `json:"cve"`
		} `json:"vulnerabilities"`
	}
	if _, err := c.get(ctx, c.nvd, "/rest/json/cves/2.0?cveId="+escape(cve), acceptJSON, &reply); err != nil {
		return nil, err
	}
	for _, entry := range reply.Vulnerabilities {
		if entry.CVE.ID == cve {
			return []record{entry.CVE.record()}, nil
		}
	}
	if reply.Total == nil || *reply.Total > 0 {
		return nil, c.nvd.badReply("it does not hold " + cve)
	}
	return nil, c.nvd.notFound()
}

func (v nvdCVE) record() record {
	r := record{id: v.ID, summary: v.KEVName, published: v.Published, kevAdded: v.KEVAdded, withdrawn: v.Status == "Rejected"}
	for _, text := range v.Descriptions {
		if text.Language == "en" {
			r.details = text.Value
			break
		}
	}
	for _, name := range []string{"cvssMetricV40", "cvssMetricV31", "cvssMetricV30", "cvssMetricV2"} {
		for _, metric := range v.Metrics[name] {
			r.scores = append(r.scores, score{metric.Data.Vector, metric.Data.Score})
		}
	}
	for _, weakness := range v.Weaknesses {
		for _, text := range weakness.Description {
			r.cwes = append(r.cwes, text.Value)
		}
	}
	for _, reference := range v.References {
		r.references = append(r.references, reference.URL)
	}
	return r
}
