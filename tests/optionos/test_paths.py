import stat

from platformdirs import user_data_path

from optionos.paths import data_home, make_data_home


def test_the_default_is_the_platforms_data_folder(monkeypatch):
    monkeypatch.delenv("OPTIONOS_HOME")
    assert data_home() == user_data_path("optionos", appauthor=False)


def test_an_existing_folder_is_closed_to_other_users(monkeypatch, tmp_path):
    tmp_path.chmod(0o755)
    monkeypatch.setenv("OPTIONOS_HOME", str(tmp_path))
    assert stat.S_IMODE(make_data_home().stat().st_mode) == 0o700
