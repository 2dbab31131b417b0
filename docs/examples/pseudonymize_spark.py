"""pseudonymize.py for tables that outgrow a machine. It needs Spark 4.1 or later.

    spark-submit --py-files pseudonymize.py pseudonymize_spark.py KEY IN OUT COLUMN...

The driver and the executors need the packages eccd and pyarrow, and ECCD_URL and ECCD_TOKEN.
"""

import sys
from collections.abc import Iterator

import pyarrow as pa
from pseudonymize import connect, pseudonyms
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf, col
from pyspark.sql.types import StringType

if len(sys.argv) < 5:
    sys.exit(__doc__)
name, source, target, *columns = sys.argv[1:]
key = connect().get_key(name=name)


@arrow_udf(StringType())
def replace(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
    # Each task makes its own client, so that the token does not travel with the job.
    with connect() as client:
        for cells in batches:
            yield pa.array(pseudonyms(client, key, cells.to_pylist()), pa.string())


table = SparkSession.builder.getOrCreate().read.parquet(source)
replaced = {column: replace(col(column).cast("string")) for column in columns}
table.withColumns(replaced).write.parquet(target)
