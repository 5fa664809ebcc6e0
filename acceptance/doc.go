// Package acceptance tests the built program as a whole: the promises made to
// programs and to stored files, the manual's examples, and the packaging.
package acceptance
