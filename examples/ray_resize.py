"""Resizes the images in a Parquet data set with Ray Data, and drops the rows that cannot be read.

    pip install "ray[data]" .
    python ray_resize.py photos/ resized/ --chain "resize --fit 512x512 --quality 85"

The column holds files' bytes, or Hugging Face's {"bytes": ..., "path": ...}. The other columns are
copied. It runs on the cluster that RAY_ADDRESS names, or else starts one on this machine. Every
node needs halfpix.
"""

import argparse
import logging

import halfpix
import pyarrow as pa
import ray


def resize(rows: pa.Table, chain: halfpix.Chain, column: str, format: str) -> pa.Table:
    """Ray gives each task one core, and a chain's call runs on its caller's thread."""
    kept: list[bool] = []
    images: list[object] = []
    for image in rows[column].to_pylist():
        try:
            file = chain.encode(image, format)
        except halfpix.Error as error:
            logging.warning("a row is dropped: %s", error)
            kept.append(False)
        else:
            images.append({"bytes": file, "path": None} if isinstance(image, dict) else file)
            kept.append(True)
    field = rows.schema.field(column)
    rows = rows.filter(pa.array(kept, pa.bool_()))
    return rows.set_column(rows.schema.get_field_index(column), field, pa.array(images, field.type))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", help="a Parquet file, or a folder of them")
    parser.add_argument("destination", help="a new folder")
    parser.add_argument("--column", default="image")
    parser.add_argument("--chain", default="resize --fit 256x256", type=halfpix.Chain)
    parser.add_argument("--format", default="jpeg")
    options = parser.parse_args()

    # A mistake in the format's name would otherwise drop every row.
    halfpix.Chain("flip").encode(b"P6 1 1 255\nRGB", options.format)

    settings = {"chain": options.chain, "column": options.column, "format": options.format}
    rows = ray.data.read_parquet(options.source)
    resized = rows.map_batches(resize, fn_kwargs=settings, batch_format="pyarrow", batch_size=256)
    resized.write_parquet(options.destination, mode="error")


if __name__ == "__main__":
    main()
