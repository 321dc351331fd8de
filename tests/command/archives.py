"""Writing zip archives."""
import io
import zipfile


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """Zips a dict from names to text or bytes. The result does not depend on the time."""
    result = io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return result.getvalue()
