package lockfile

func jvmReaders() []reader {
	return []reader{
		{Composer, readComposer},
		{POM, readPOM},
		{Gradle, readGradle},
		{NuGet, readNuGet},
		{Mix, readMix},
		{Swift, readSwift},
		{CycloneDX, readCycloneDX},
		{SPDX, readSPDX},
	}
}
