//go:build unix

package main

import (
	"archive/zip"
	"compress/flate"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// realAdvisories is the size of OSV. For CVEs the measure is EPSS, which the corpus has whole: about 360,000.
const realAdvisories = 300_000

// generateFeeds scales the corpus's feeds by copying their records under new
// ids and package names, so the texts have their real lengths. The seed is fixed.
func generateFeeds(corpus, out string) {
	must(os.CopyFS(out, os.DirFS(corpus)))
	random := rand.New(rand.NewPCG(1, 1))
	cveID := regexp.MustCompile(`CVE-\d{4}-\d+`)
	scored := cveID.FindAllString(gunzip(filepath.Join(corpus, "epss", "epss_scores-current.csv.gz")), -1)

	extend(corpus, out, "cvelist/cves.zip", func(records []*zip.File, add func(name, text string)) {
		recorded := map[string]bool{}
		for _, record := range records {
			recorded[cveID.FindString(record.Name)] = true
		}
		for _, id := range scored {
			if !recorded[id] {
				model := records[random.IntN(len(records))]
				add("cves/"+id+".json", strings.ReplaceAll(read(model), cveID.FindString(model.Name), id))
			}
		}
	})

	archives, err := fs.Glob(os.DirFS(corpus), "osv/*/all.zip")
	must(err)
	total := 0
	for _, path := range archives {
		archive, err := zip.OpenReader(filepath.Join(corpus, path))
		must(err)
		total += len(archive.File)
		must(archive.Close())
	}
	advisoryID := regexp.MustCompile(`"(GHSA|GO|PYSEC|RUSTSEC|MAL|OSV|GSD)-([\w-]+)"`)
	name := regexp.MustCompile(`"name": ?"([^"\\]*)"`)
	for _, path := range archives {
		extend(corpus, out, path, func(records []*zip.File, add func(name, text string)) {
			for i := range len(records) * (realAdvisories - total) / total {
				model, round := records[i%len(records)], i/len(records)+1
				text := advisoryID.ReplaceAllString(read(model), fmt.Sprintf(`"GEN-$1-$2-%d"`, round))
				text = strings.ReplaceAll(text, `"GEN-MAL-`, `"MAL-`)
				text = name.ReplaceAllString(text, fmt.Sprintf(`"name":"$1-copy%d"`, round))
				if cve := cveID.FindString(text); cve != "" {
					text = strings.ReplaceAll(text, cve, scored[random.IntN(len(scored))])
				}
				add(fmt.Sprintf("%d-%s", round, model.Name), text)
			}
		})
	}
}

// extend writes an archive's records, and then those that more adds.
func extend(corpus, out, path string, more func(records []*zip.File, add func(name, text string))) {
	archive, err := zip.OpenReader(filepath.Join(corpus, path))
	must(err)
	defer archive.Close()
	file, err := os.Create(filepath.Join(out, path))
	must(err)
	extended := zip.NewWriter(file)
	compressor, err := flate.NewWriter(nil, flate.BestSpeed)
	must(err)
	extended.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	records := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return !strings.HasSuffix(f.Name, ".json") })
	for _, record := range records {
		must(extended.Copy(record))
	}
	more(records, func(name, text string) {
		entry, err := extended.Create(name)
		must(err)
		_, err = io.WriteString(entry, text)
		must(err)
	})
	must(extended.Close())
	must(file.Close())
}

func read(record *zip.File) string {
	entry, err := record.Open()
	must(err)
	defer entry.Close()
	text, err := io.ReadAll(entry)
	must(err)
	return string(text)
}

func gunzip(path string) string {
	file, err := os.Open(path)
	must(err)
	defer file.Close()
	stream, err := gzip.NewReader(file)
	must(err)
	text, err := io.ReadAll(stream)
	must(err)
	return string(text)
}
