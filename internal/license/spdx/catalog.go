package spdx

import (
	"slices"
	"strings"
	"sync"

	"github.com/vulngraph/vulngraph/internal/license/trait"
)

// wellKnown lists the ids that are judged without LicenseDB. The LicenseRef
// ones stand for common declarations that name no single SPDX licence.
func wellKnown(t trait.Trait) string {
	switch t {
	case trait.PublicDomain:
		return `CC0-1.0 Unlicense CC-PDDC CC-PDM-1.0 PDDL-1.0 SAX-PD NIST-PD blessing WTFPL LicenseRef-Public-Domain`
	case trait.Permissive:
		return `MIT MIT-0 MIT-CMU MIT-Modern-Variant MIT-advertising MIT-enna MIT-feh MIT-open-group MITNFA X11 ISC
			0BSD BSD-1-Clause BSD-2-Clause BSD-2-Clause-Patent BSD-2-Clause-Views BSD-2-Clause-FreeBSD BSD-2-Clause-NetBSD
			BSD-3-Clause BSD-3-Clause-Attribution BSD-3-Clause-Clear BSD-3-Clause-LBNL BSD-3-Clause-Modification
			BSD-3-Clause-Open-MPI BSD-4-Clause BSD-4-Clause-UC BSD-Source-Code LicenseRef-BSD Apache-1.0 Apache-1.1 Apache-2.0
			AFL-1.1 AFL-1.2 AFL-2.0 AFL-2.1 AFL-3.0 Beerware BlueOak-1.0.0 BSL-1.0 bzip2-1.0.6 CC-BY-1.0 CC-BY-2.0 CC-BY-2.5
			CC-BY-3.0 CC-BY-4.0 CDLA-Permissive-1.0 CDLA-Permissive-2.0 CECILL-B CNRI-Python curl ECL-1.0 ECL-2.0 EFL-2.0 Fair FSFAP
			FSFUL FSFULLR FTL HPND ICU IJG ImageMagick Info-ZIP Libpng libpng-2.0 libtiff MirOS MS-PL MulanPSL-1.0 MulanPSL-2.0
			NCSA NTP ODC-By-1.0 OFL-1.0 OFL-1.1 OLDAP-2.8 OpenSSL PHP-3.0 PHP-3.01 PostgreSQL PSF-2.0 Python-2.0 Python-2.0.1
			TCL Unicode-3.0 Unicode-DFS-2015 Unicode-DFS-2016 UPL-1.0 W3C W3C-19980720 W3C-20150513 Xnet Zend-2.0 Zlib
			zlib-acknowledgement ZPL-2.0 ZPL-2.1`
	case trait.WeakCopyleft:
		return `LGPL-2.0 LGPL-2.1 LGPL-3.0 LGPLLR MPL-1.0 MPL-1.1 MPL-2.0 MPL-2.0-no-copyleft-exception EPL-1.0 EPL-2.0
			CDDL-1.0 CDDL-1.1 CPL-1.0 IPL-1.0 APSL-2.0 Artistic-1.0 Artistic-1.0-Perl Artistic-2.0 CECILL-C ErlPL-1.1 MS-RL
			NPL-1.1 Ruby SPL-1.0 CDLA-Sharing-1.0 GFDL-1.1 GFDL-1.2 GFDL-1.3
			CC-BY-SA-1.0 CC-BY-SA-2.0 CC-BY-SA-2.5 CC-BY-SA-3.0 CC-BY-SA-4.0`
	case trait.Copyleft:
		return `GPL-1.0 GPL-2.0 GPL-3.0 CECILL-1.1 CECILL-2.0 CECILL-2.1 EUPL-1.0 EUPL-1.1 EUPL-1.2 ODbL-1.0 Sleepycat
			SimPL-2.0 Parity-6.0.0 Parity-7.0.0 copyleft-next-0.3.0 copyleft-next-0.3.1`
	case trait.NetworkCopyleft:
		return `AGPL-1.0 AGPL-3.0 CAL-1.0 CPAL-1.0 OSL-1.0 OSL-1.1 OSL-2.0 OSL-2.1 OSL-3.0 RPL-1.1 RPL-1.5`
	case trait.RestrictedUse:
		return `JSON Hippocratic-2.1 BSD-3-Clause-No-Military-License BSD-3-Clause-No-Nuclear-License
			BSD-3-Clause-No-Nuclear-License-2014 BSD-3-Clause-No-Nuclear-Warranty
			CC-BY-ND-1.0 CC-BY-ND-2.0 CC-BY-ND-2.5 CC-BY-ND-3.0 CC-BY-ND-4.0`
	case trait.NonCommercial:
		return `CC-BY-NC-1.0 CC-BY-NC-2.0 CC-BY-NC-2.5 CC-BY-NC-3.0 CC-BY-NC-4.0 CC-BY-NC-SA-1.0 CC-BY-NC-SA-2.0
			CC-BY-NC-SA-2.5 CC-BY-NC-SA-3.0 CC-BY-NC-SA-4.0 CC-BY-NC-ND-1.0 CC-BY-NC-ND-2.0 CC-BY-NC-ND-2.5 CC-BY-NC-ND-3.0
			CC-BY-NC-ND-4.0 PolyForm-Noncommercial-1.0.0 Aladdin NCGL-UK-2.0 LicenseRef-Non-Commercial`
	case trait.SourceAvailable:
		return `BUSL-1.1 Elastic-2.0 SSPL-1.0 FSL-1.1-MIT FSL-1.1-ALv2 PolyForm-Small-Business-1.0.0 SUL-1.0 LicenseRef-Commons-Clause`
	case trait.Proprietary:
		return `LicenseRef-Proprietary LicenseRef-UNLICENSED`
	default:
		return ""
	}
}

type listing struct {
	id    string
	trait trait.Trait
}

// catalog maps an id in lower case to its listing.
var catalog = sync.OnceValue(func() map[string]listing {
	byID := make(map[string]listing, 256)
	for _, t := range trait.All() {
		for id := range strings.FieldsSeq(wellKnown(t)) {
			byID[strings.ToLower(id)] = listing{id, t}
		}
	}
	return byID
})

// TraitOf returns the trait of a well-known id, and Unknown for any other.
func TraitOf(id string) trait.Trait { return catalog()[strings.ToLower(id)].trait }

// LaterVersions returns the well-known ids that "or later" adds to id.
func LaterVersions(id string) []string {
	stem, version := splitVersion(id)
	var later []string
	for _, other := range catalog() {
		if otherStem, otherVersion := splitVersion(other.id); version != "" && otherStem == stem && otherVersion > version {
			later = append(later, other.id)
		}
	}
	slices.Sort(later)
	return later
}

func splitVersion(id string) (stem, version string) {
	dash := strings.LastIndexByte(id, '-')
	if dash < 0 || strings.Trim(id[dash+1:], "0123456789.") != "" {
		return id, ""
	}
	return id[:dash], id[dash+1:]
}

// Family is all versions and variants of a licence that share its trait:
// BSD has BSD-2-Clause, but not BSD-3-Clause-No-Nuclear-License.
type Family struct {
	Name  string
	Trait trait.Trait
}

// FamilyNamed returns the family that a name with no version stands for.
func FamilyNamed(name string) (Family, bool) {
	family, ok := families()[spellingKey(name)]
	return family, ok
}

// Has reports whether a licence belongs to the family.
func (f Family) Has(id string, t trait.Trait) bool {
	id = strings.TrimPrefix(strings.TrimPrefix(id, "LicenseRef-"), "0")
	return t == f.Trait && (id == f.Name || strings.HasPrefix(id, f.Name+"-"))
}

var families = sync.OnceValue(func() map[string]Family {
	byKey := map[string]Family{"bsd": {"BSD", trait.Permissive}}
	for _, entry := range catalog() {
		if stem, version := splitVersion(entry.id); version != "" && !strings.HasPrefix(stem, "BSD") && stem != "libpng" {
			byKey[spellingKey(stem)] = Family{stem, entry.trait}
		}
	}
	// People write BSL for both the Boost and the Business Source licence.
	delete(byKey, "bsl")
	return byKey
})

// Effect is what an exception does to the licence before WITH.
type Effect int

// The effects of an exception.
const (
	UnknownEffect Effect = iota
	AllowsLinking        // copyleft stops at the library's edge
	AddsPermission
	ForbidsSelling
)

// LookupException returns the usual spelling and the effect of an exception.
func LookupException(name string) (string, Effect) {
	key := exceptionKey(name)
	for _, group := range []struct {
		effect Effect
		ids    string
	}{
		{AllowsLinking, `Classpath-exception-2.0 GCC-exception-3.1 GCC-exception-2.0 Autoconf-exception-3.0 Autoconf-exception-2.0
			Bison-exception-2.2 Bootloader-exception eCos-exception-2.0 FLTK-exception Font-exception-2.0 freertos-exception-2.0
			GPL-3.0-linking-exception LGPL-3.0-linking-exception Libtool-exception Linux-syscall-note OCaml-LGPL-linking-exception
			OpenJDK-assembly-exception-1.0 u-boot-exception-2.0 WxWindows-exception-3.1`},
		{AddsPermission, `LLVM-exception Swift-exception Universal-FOSS-exception-1.0 openvpn-openssl-exception
			Qt-GPL-exception-1.0 Qt-LGPL-exception-1.1 GPL-CC-1.0 SHL-2.0 SHL-2.1`},
		{ForbidsSelling, `Commons-Clause`},
	} {
		for id := range strings.FieldsSeq(group.ids) {
			if stem, _ := splitVersion(id); key == exceptionKey(id) || key == exceptionKey(stem) {
				return id, group.effect
			}
		}
	}
	return name, UnknownEffect
}

func exceptionKey(name string) string {
	return strings.ReplaceAll(spellingKey(name), " exception", "")
}
