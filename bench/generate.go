//go:build unix

package main

import (
	"archive/zip"
	"compress/gzip"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
)

// realAdvisories is the size of OSV. For CVEs the measure is EPSS, which the corpus has whole: about 360,000.
const realAdvisories = 300_000

// generateFeeds scales the corpus's feeds by copying their records under new
// ids and package names, so the texts have their real lengths. The seed is fixed.
func generateFeeds(corpus, out string) {
	must(os.CopyFS(out, os.DirFS(corpus)))
	random := rand.New(rand.NewPCG(1, 1))
	var scores strings.Builder
	gunzip(&scores, filepath.Join(corpus, "epss", "epss_scores-current.csv.gz"))
	scored := cveID.FindAllString(scores.String(), -1)

	extend(corpus, out, "cvelist/cves.zip", func(records []*zip.File, add func(name, text string)) {
		recorded := map[string]bool{}
		models := make([]string, len(records))
		for i, record := range records {
			id := cveID.FindString(record.Name)
			recorded[id], models[i] = true, strings.ReplaceAll(read(record), id, cveMark)
		}
		for _, id := range scored {
			if !recorded[id] {
				add("cves/"+id+".json", strings.ReplaceAll(models[random.IntN(len(models))], cveMark, id))
			}
		}
	})

	archives, err := fs.Glob(os.DirFS(corpus), "osv/*/all.zip")
	must(err)
	distinct := map[string]bool{} // A record that names several ecosystems is in each one's archive.
	for _, path := range archives {
		archive, err := zip.OpenReader(filepath.Join(corpus, path))
		must(err)
		for _, record := range archive.File {
			distinct[record.Name] = true
		}
		must(archive.Close())
	}
	for _, path := range archives {
		extend(corpus, out, path, func(records []*zip.File, add func(name, text string)) {
			models := make([]string, len(records))
			for i, record := range records {
				models[i] = advisoryModel(read(record))
			}
			for i := range len(records)*(realAdvisories-len(distinct))/len(distinct) + 1 {
				model, round := i%len(records), strconv.Itoa(i/len(records)+1)
				text := strings.ReplaceAll(models[model], roundMark, round)
				add(round+"-"+records[model].Name, strings.ReplaceAll(text, cveMark, scored[random.IntN(len(scored))]))
			}
		})
	}
}

// A model is a record with these marks, which JSON cannot hold, where its copies differ.
const (
	cveMark   = "\x00"
	roundMark = "\x01"
)

var (
	cveID = regexp.MustCompile(`CVE-\d{4}-\d+`)
	// One pattern for each scheme, since a literal start is found far faster than a choice.
	advisoryIDs = []*regexp.Regexp{idOf("GHSA"), idOf("GO"), idOf("PYSEC"), idOf("RUSTSEC"), idOf("MAL"), idOf("OSV"), idOf("GSD")}
	packageName = regexp.MustCompile(`("name": ?"[^"\\]*)"`)
)

func idOf(scheme string) *regexp.Regexp { return regexp.MustCompile(`("` + scheme + `-[\w-]+)"`) }

// advisoryModel marks an OSV record's id and aliases, its packages and its first CVE.
func advisoryModel(text string) string {
	for _, id := range advisoryIDs {
		text = id.ReplaceAllString(text, `${1}-`+roundMark+`"`)
	}
	text = strings.ReplaceAll(text, `"GHSA-`, `"GEN-GHSA-`) // A true GHSA id has no room for a number.
	text = packageName.ReplaceAllString(text, `${1}-copy`+roundMark+`"`)
	if cve := cveID.FindString(text); cve != "" {
		text = strings.ReplaceAll(text, cve+`"`, cveMark+`"`)
	}
	return text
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

func gunzip(out io.Writer, path string) {
	file, err := os.Open(path)
	must(err)
	defer file.Close()
	stream, err := gzip.NewReader(file)
	must(err)
	_, err = io.Copy(out, stream)
	must(err)
}
