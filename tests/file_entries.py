from chuisou.extract.sources import read_files


def read_file(path):
    return (entry for _, entry in read_files([path]))
