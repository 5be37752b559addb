package admin

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/files"
)

const (
	anyBytes     = "application/octet-stream"
	formOverhead = 64 << 10
)

var errNoFilePart = model.Malformed("no_file_in_form", "the form holds no file", "表单中没有文件")

type newFile struct {
	Name   string `query:"name" maxLength:"1024" doc:"Needed unless the body is a form."`
	SHA256 string `query:"sha256" pattern:"^[0-9a-fA-F]{64}$" doc:"If given, content that differs is refused."`
	DeptID int64  `query:"deptId" doc:"By default the caller's."`
}

// RegisterFiles adds the operations on files.
func RegisterFiles(api *rest.API, stored *files.Service) {
	resource := rest.Resource{Path: "/files", Noun: "file", One: "file", Many: "files"}
	rest.List(api, resource, stored.Files)
	rest.Get(api, resource, stored.File)
	rest.Delete(api, resource, stored.Delete)
	rest.Register(api, model.Operation{
		ID: "uploadFile", Method: http.MethodPost, Path: "/files", Access: "file:add", Status: http.StatusCreated, Summary: "Upload a file in one piece",
		Description: "The body is the file, or a form that holds it.", Accepts: []string{anyBytes, "multipart/form-data"}, MaxBody: stored.MaxSize + formOverhead,
	}, func(ctx context.Context, in *newFile) (files.File, error) {
		described := files.Description{Name: in.Name, SHA256: in.SHA256, DeptID: in.DeptID}
		content, err := fileIn(rest.Gin(ctx).Request, &described)
		if err != nil {
			return files.File{}, err
		}
		return stored.Put(ctx, described, content)
	})
	rest.Download(api, model.Operation{
		ID: "downloadFile", Method: http.MethodGet, Path: "/files/{id}/content", Access: "file:list", Summary: "Download a file",
	}, func(ctx context.Context, in *rest.ByID) (rest.File, error) {
		file, content, err := stored.Open(ctx, in.ID)
		// Whatever it holds, a browser gets bytes to save.
		return rest.File{Name: file.Name, ContentType: anyBytes, Write: func(w io.Writer) error {
			defer content.Close()
			rest.Gin(ctx).Header("Content-Length", strconv.FormatInt(file.Size, 10))
			_, err := io.Copy(w, content)
			return err
		}}, err
	})
	registerUploads(api, stored)
}

// fileIn returns the body, or the first file of a form, and adds what the request says of it.
func fileIn(request *http.Request, described *files.Description) (io.Reader, error) {
	form, err := request.MultipartReader()
	if err != nil {
		described.Size = request.ContentLength
		return request.Body, nil
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return nil, errNoFilePart.Because(err)
		}
		if part.FileName() != "" {
			described.Name = cmp.Or(described.Name, part.FileName())
			return part, nil
		}
	}
}

func registerUploads(api *rest.API, stored *files.Service) {
	rest.Register(api, model.Operation{
		ID: "listUploads", Method: http.MethodGet, Path: "/uploads", Access: "file:add", Summary: "List your unfinished uploads",
	}, func(ctx context.Context, _ *rest.None) (files.OpenUploads, error) { return stored.Uploads(ctx) })
	rest.Register(api, model.Operation{
		ID: "beginUpload", Method: http.MethodPost, Path: "/uploads", Access: "file:add", Status: http.StatusCreated, Summary: "Begin or resume an upload in chunks",
		Description: "With the name, size and sha256 or fingerprint of an unfinished upload of yours, it returns that one.",
	}, func(ctx context.Context, in *rest.Body[files.UploadInput]) (files.Upload, error) {
		return stored.Begin(ctx, in.Body)
	})
	rest.Register(api, model.Operation{
		ID: "getUpload", Method: http.MethodGet, Path: "/uploads/{id}", Access: "file:add", Summary: "Get the chunks that an upload lacks",
	}, func(ctx context.Context, in *rest.ByID) (files.Upload, error) { return stored.Upload(ctx, in.ID) })

	type chunk struct {
		rest.ByID
		Number int `path:"number" minimum:"0"`
	}
	rest.Action(api, model.Operation{
		ID: "putChunk", Method: http.MethodPut, Path: "/uploads/{id}/chunks/{number}", Access: "file:add", Summary: "Send one chunk",
		Accepts: []string{anyBytes}, MaxBody: files.MaxChunkSize, Unaudited: true,
	}, func(ctx context.Context, in *chunk) error {
		return stored.PutChunk(ctx, in.ID, in.Number, rest.Gin(ctx).Request.Body)
	})
	rest.Register(api, model.Operation{
		ID: "completeUpload", Method: http.MethodPost, Path: "/uploads/{id}/complete", Access: "file:add", Status: http.StatusCreated, Summary: "Merge an upload's chunks into a file",
	}, func(ctx context.Context, in *rest.ByID) (files.File, error) { return stored.Complete(ctx, in.ID) })
	rest.Action(api, model.Operation{
		ID: "dropUpload", Method: http.MethodDelete, Path: "/uploads/{id}", Access: "file:add", Summary: "Give up an upload",
	}, func(ctx context.Context, in *rest.ByID) error { return stored.Drop(ctx, in.ID) })
}
