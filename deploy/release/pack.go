package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

// paperNames leave out deploy/.env, which holds passwords, and the files that need the source.
var paperNames = []string{
	"LICENSE", "README.md", "CHANGELOG.md", "config.yaml", "docs/*.md", "docs/*.png", "web/dist/licenses.txt", "web/dist/notices.txt",
	"deploy/*.service", "deploy/*.conf", "deploy/haproxy.cfg", "deploy/grafana-dashboard.json", "deploy/prometheus-alerts.yml",
}

// file has its own mode, so that an archive made on Windows has a program that runs elsewhere.
type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// readPapers returns what every archive holds beside the program.
func readPapers(root fs.FS) (papers []file, err error) {
	for _, pattern := range paperNames {
		names, err := fs.Glob(root, pattern)
		if err != nil || len(names) == 0 {
			return nil, cmp.Or(err, fmt.Errorf("there is no %s", pattern))
		}
		for _, name := range names {
			content, err := fs.ReadFile(root, name)
			if err != nil {
				return nil, err
			}
			papers = append(papers, file{name, 0o644, content})
		}
	}
	return papers, nil
}

// pack returns an archive that unpacks into one folder of its own name.
func (t target) pack(version string, files []file) (file, error) {
	folder := strings.Join([]string{"odograph", version, t.os, t.arch}, "-")
	extension, write := ".tar.gz", writeTar
	if t.os == "windows" {
		extension, write = ".zip", writeZip
	}
	var content bytes.Buffer
	err := write(&content, folder, files)
	return file{name: folder + extension, content: content.Bytes()}, err
}

func writeTar(out io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		err := archive.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Mode: int64(f.mode), Size: int64(len(f.content)), ModTime: time.Now().Truncate(time.Second)})
		if err == nil {
			_, err = archive.Write(f.content)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

func writeZip(out io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(out)
	for _, f := range files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: time.Now()})
		if err == nil {
			_, err = entry.Write(f.content)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
